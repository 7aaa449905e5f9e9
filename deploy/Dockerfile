# From the repository's root: docker build -f deploy/Dockerfile -t basalt .
FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /basalt ./cmd/basalt

# The paths, the uid and the port are those of lava-indexer's image. The client is for `basalt sql`.
FROM alpine:3.22
RUN apk add --no-cache ca-certificates postgresql17-client \
    && adduser -D -u 10001 -h /var/lib/basalt basalt \
    && ln -s basalt /usr/local/bin/indexer
COPY --from=build /basalt /usr/local/bin/basalt
COPY deploy/docker/config.yml /app/config.yml
ENV BASALT_DATA_DIR=/var/lib/basalt LANG=C.UTF-8
USER 10001
WORKDIR /app
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD address="${WEB_ADDR:-:8080}"; route="127.0.0.1:${address##*:}/healthz"; \
        wget -q -O /dev/null "http://$route" || wget -q -O /dev/null --no-check-certificate "https://$route"
ENTRYPOINT ["/usr/local/bin/basalt"]
CMD ["-config", "/app/config.yml"]
