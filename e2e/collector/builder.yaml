# The OpenTelemetry Collector, with only the parts that the test uses.
dist:
  name: otelcol
  output_path: .build
receivers:
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.165.0
exporters:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/exporter/fileexporter v0.165.0
