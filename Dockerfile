# This image has never been built or run. See docs/operations.md.
FROM python:3.11-slim-bookworm

# The embedded Hindsight's PostgreSQL needs these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgssapi-krb5-2 liblz4-1 libssl3 libzstd1 \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /source/
RUN pip install --no-cache-dir --no-deps --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

RUN useradd --create-home countersign && install --directory --owner countersign --mode 700 /data
USER countersign
WORKDIR /home/countersign
RUN python -c "from bot.memory.model import fetch_model; fetch_model()"

ENV COUNTERSIGN_HOME=/data COUNTERSIGN_HOST=0.0.0.0 COUNTERSIGN_METRICS_PORT=9464
VOLUME /data
HEALTHCHECK --start-period=90s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:9464/health', timeout=5)"]
ENTRYPOINT ["countersign"]
CMD ["serve"]
