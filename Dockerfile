FROM python:3.13-slim

WORKDIR /src
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY bayesopt bayesopt
COPY server server
RUN pip install --no-cache-dir --constraint requirements.txt ".[postgres]" \
    && useradd --system --create-home --home-dir /data bayesopt

USER bayesopt
WORKDIR /data
VOLUME /data
EXPOSE 50051 8080
ENTRYPOINT ["bayesopt-server", "--host", "0.0.0.0"]
