# The daemon and its tools. From the project's root: docker build -f tools/deploy/Dockerfile -t tickwire .
FROM debian:12 AS build
COPY . /tickwire
WORKDIR /tickwire
RUN apt-get update && apt-get install -y --no-install-recommends dpkg-dev file \
    && tools/dev build && cmake --build build --target package

FROM debian:12-slim
RUN --mount=from=build,source=/tickwire/build,target=/packages \
    apt-get update && apt-get install -y --no-install-recommends ca-certificates /packages/tickwire_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER 65534:65534
ENV TICKWIRE_LISTEN=0.0.0.0:7777
EXPOSE 7777/udp
ENTRYPOINT ["tickwired"]
