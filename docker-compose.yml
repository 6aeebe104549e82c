# The broker, Redis, a worker, and a feed that plays the sample games once.
# Neither server asks for a password, so their ports are published on loopback only.
services:
  mosquitto:
    image: eclipse-mosquitto:2.0
    command: [mosquitto, -c, /mosquitto/config/mosquitto.conf]
    volumes:
      - ./deploy/mosquitto.conf:/mosquitto/config/mosquitto.conf:ro
      - ./streams/config/mosquitto.conf:/mosquitto/config/conf.d/gainline.conf:ro
      - mosquitto:/mosquitto/data
    ports: ["127.0.0.1:1883:1883"]
    restart: unless-stopped

  redis:
    image: redis:7.4
    command: [redis-server, /etc/redis/gainline.conf, --dir, /data, --protected-mode, "no"]
    volumes:
      - ./streams/config/redis.conf:/etc/redis/gainline.conf:ro
      - redis:/data
    ports: ["127.0.0.1:6379:6379"]
    restart: unless-stopped

  worker:
    build: .
    command:
      - run
      - --mqtt=mqtt://mosquitto:1883
      - --redis=redis://redis:6379
      - --ready-file=/tmp/ready
    healthcheck:
      test: [CMD, test, -e, /tmp/ready]
      interval: 2s
      retries: 30
    depends_on: [mosquitto, redis]
    restart: unless-stopped

  samples:
    build: .
    command: [replay, samples, "--speed=${SPEED:-30}", "--mqtt=mqtt://mosquitto:1883"]
    depends_on:
      worker:
        condition: service_healthy

volumes:
  mosquitto:
  redis:
