# The service alone. A runner needs its projects' tools, so it runs on a dev box.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -o /out/drover ./cmd/drover

FROM alpine:3.22
RUN adduser -D -u 10001 drover && install -d -o drover -m 700 /data
COPY --from=build /out/drover /usr/local/bin/drover
USER 10001
ENV DROVER_DIR=/data DROVER_LISTEN=:8787
VOLUME /data
EXPOSE 8787
HEALTHCHECK CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8787/healthz"]
ENTRYPOINT ["drover"]
CMD ["serve"]
