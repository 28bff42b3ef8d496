# One image for `serve` behind IAP and for `watch`. See docs/cloud-run.md.

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN make binaryen build

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/dataflow-console /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["dataflow-console"]
CMD ["serve"]
