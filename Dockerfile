FROM python:3.11-slim

# `local` adds the local judge, whose PyTorch is several GB.
ARG EXTRAS=""
RUN --mount=source=.,target=/source \
    pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}"

# The learned judge's model. It is outside the volume, so that every container has it with no download.
RUN HF_HUB_CACHE=/usr/local/share/hitrate/models hitrate judge pull learned && chmod -R a+rX /usr/local/share/hitrate

RUN useradd --uid 10001 --create-home --home-dir /data hitrate
USER 10001
WORKDIR /data
# The default SQLite file and any downloaded model are kept under the home folder.
VOLUME /data

EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["hitrate"]
CMD ["serve", "--host", "0.0.0.0"]
