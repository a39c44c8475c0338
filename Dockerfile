# The last stage, `serve`, is the default. `--target train` adds the training libraries.
ARG BASE=python:3.12-slim-bookworm

FROM ${BASE} AS build
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 NUMBA_CACHE_DIR=/opt/kernels
WORKDIR /source
COPY requirements/serve.txt requirements/
RUN python3 -m venv /opt/venv && pip install -r requirements/serve.txt
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY training training
COPY models models
RUN pip install --no-deps . \
    && python -c "from tonemeter.service.app import compile_kernels; compile_kernels()" \
    && chmod -R a+rX /opt/kernels

FROM build AS build-train
COPY requirements/train.txt requirements/
RUN pip install -r requirements/train.txt

FROM ${BASE} AS runtime
ENV PATH=/opt/venv/bin:$PATH NUMBA_CACHE_DIR=/opt/kernels HOME=/tmp
COPY --from=build /opt/kernels /opt/kernels
WORKDIR /bundles
USER 10001:10001
ENTRYPOINT ["tonemeter"]

FROM runtime AS train
COPY --from=build-train /opt/venv /opt/venv
CMD ["train", "--help"]

FROM runtime AS serve
COPY --from=build /opt/venv /opt/venv
ENV TONEMETER_HOST=0.0.0.0 TONEMETER_PORT=8000 TONEMETER_MODELS=shipped:/bundles
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['TONEMETER_PORT'])); c.request('GET', '/health/ready'); exit(c.getresponse().status != 200)"]
CMD ["serve"]
