# The broker, Redis, a worker with its standby, the gateway, and a feed that plays the sample games.
# There is no default password: run deploy/new-secrets once, which writes them to .env.
# None goes on a command line, where `ps` on the host would show it.
x-locked: &locked
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local

x-probe: &probe
  interval: 3s
  timeout: 5s
  retries: 5
  start_period: 30s

x-servers: &servers
  GAINLINE_MQTT: mqtt://gainline:${MQTT_PASSWORD:?run deploy/new-secrets}@mosquitto:1883
  GAINLINE_REDIS: redis://:${REDIS_PASSWORD:?run deploy/new-secrets}@redis:6379
  GAINLINE_LOG: json

x-gainline: &gainline
  <<: *locked
  build: .
  user: gainline
  environment: *servers
  healthcheck:
    <<: *probe
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]
  depends_on:
    mosquitto:
      condition: service_healthy
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *gainline
  command: [run, --host=0.0.0.0, --port=8080, "--keep-days=${KEEP_DAYS:-7}"]

services:
  mosquitto:
    <<: *locked
    image: eclipse-mosquitto:2.0
    user: mosquitto
    environment:
      PASSWORD: ${MQTT_PASSWORD:?run deploy/new-secrets}
      # Where mosquitto_pub looks for its options.
      XDG_CONFIG_HOME: /tmp
    command:
      - sh
      - -ec
      - |
        umask 077
        echo "gainline:$$PASSWORD" > /tmp/passwords
        echo "-P $$PASSWORD" > /tmp/mosquitto_pub
        mosquitto_passwd -U /tmp/passwords
        exec mosquitto -c /mosquitto/config/mosquitto.conf
    volumes:
      - ./deploy/mosquitto.conf:/mosquitto/config/mosquitto.conf:ro
      - ./streams/config/mosquitto.conf:/mosquitto/config/conf.d/gainline.conf:ro
      - mosquitto:/mosquitto/data
    ports: ["127.0.0.1:1883:1883"]
    healthcheck:
      <<: *probe
      test: mosquitto_pub -h 127.0.0.1 -p 1883 -u gainline -q 1 -t health -n

  redis:
    <<: *locked
    image: redis:7.4
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/new-secrets}
    command:
      - sh
      - -ec
      - |
        umask 077
        echo "requirepass \"$$REDISCLI_AUTH\"" > /tmp/password.conf
        exec redis-server /etc/redis/gainline.conf --include /tmp/password.conf \
          --bind 0.0.0.0 --port 6379 --dir /data
    volumes:
      - ./streams/config/redis.conf:/etc/redis/gainline.conf:ro
      - redis:/data
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      <<: *probe
      test: redis-cli -p 6379 ping | grep -q PONG

  # Whichever takes the lease works, and the other stands by.
  worker: *worker
  worker-2: *worker

  gateway:
    <<: *gainline
    command: [serve, --host=0.0.0.0, --port=8080]
    environment:
      <<: *servers
      GAINLINE_OPERATOR_TOKEN: ${OPERATOR_TOKEN:?run deploy/new-secrets}
      GAINLINE_VIEWER_TOKEN: ${VIEWER_TOKEN:?run deploy/new-secrets}
    ports: ["127.0.0.1:8080:8080"]

  samples:
    <<: *gainline
    command: [replay, samples, "--speed=${SPEED:-30}", --mqtt]
    restart: "no"
    healthcheck:
      disable: true
    depends_on:
      worker:
        condition: service_healthy
      worker-2:
        condition: service_healthy

volumes:
  mosquitto:
  redis:
