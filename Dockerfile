FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /llmproxy ./cmd/llmproxy

# CA certificates and little else: no shell, no package manager.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /llmproxy /usr/local/bin/llmproxy
# A number, so that Kubernetes can check runAsNonRoot.
USER 65532:65532
# The compiled PDF reader is kept under HOME. On a read-only file system, each process compiles it at its first PDF.
ENV HOME=/home/nonroot LLMPROXY_LISTEN=:8080 LLMPROXY_ADMIN_LISTEN=:8081
EXPOSE 8080 8081
HEALTHCHECK --interval=10s --timeout=5s --start-period=5s CMD ["/usr/local/bin/llmproxy", "health"]
ENTRYPOINT ["/usr/local/bin/llmproxy"]
