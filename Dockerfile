FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt /source \
    && useradd --create-home gainline

USER gainline
WORKDIR /home/gainline
ENTRYPOINT ["gainline"]
CMD ["run"]
