ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# For a network that inspects TLS: the path of a CA bundle that is mounted for the build.
ARG PIP_CERT
WORKDIR /source
COPY pyproject.toml requirements.lock README.md ./
COPY bot bot
COPY core core
COPY hooks hooks
RUN python -m venv /opt/gitbeat \
    && /opt/gitbeat/bin/pip install --no-cache-dir --constraint requirements.lock --upgrade setuptools \
    && /opt/gitbeat/bin/pip install --no-cache-dir --constraint requirements.lock --no-build-isolation '.[bedrock,vertex]'

FROM ${BASE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bubblewrap git make openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home gitbeat \
    && install --directory --owner gitbeat --group gitbeat --mode 700 /var/lib/gitbeat
COPY --from=build /opt/gitbeat /opt/gitbeat
COPY docker/healthcheck.py /opt/gitbeat/
# A link, since with gitbeat's own environment on PATH a repository's `python` would find gitbeat's packages.
RUN ln -s /opt/gitbeat/bin/gitbeat /usr/local/bin/gitbeat

USER 10001:10001
WORKDIR /home/gitbeat
ENV GITBEAT_HOME=/var/lib/gitbeat LANG=C.UTF-8
VOLUME /var/lib/gitbeat
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["/opt/gitbeat/bin/python", "/opt/gitbeat/healthcheck.py", "8000"]
# tini reaps the processes that a repository's commands leave behind.
ENTRYPOINT ["tini", "--", "gitbeat"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
