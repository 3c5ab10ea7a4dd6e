package config

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
)

const (
	tracesPath     = "/v1/traces"
	otlpEndpoint   = "OTEL_EXPORTER_OTLP_ENDPOINT"
	tracesEndpoint = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT" // the whole URL, where the other is its start
)

func (c *Config) traceKeys() keys {
	trace := &c.Engine.Trace
	return keys{
		"trace.endpoint": into(&trace.Endpoint, orUnset(func(value any) (string, error) { return collector(value, tracesPath) })),
		"trace.headers":  into(&trace.Headers, headers),
		"trace.content":  into(&trace.Content, boolean),
		"trace.explain":  into(&trace.Explain, boolean),
	}
}

// collector returns the URL that takes spans, which ends with path.
func collector(value any, path string) (string, error) {
	typed, _ := address(value)
	url, err := parseAddress(typed)
	switch {
	case err != nil || url.Hostname() == "":
		return "", errors.New(`must be a collector's address, such as "http://localhost:4318"`)
	case url.User != nil || url.RawQuery != "":
		return "", errors.New("cannot hold a password or a query; give a key in trace.headers or OTEL_EXPORTER_OTLP_HEADERS")
	case path != "":
		url.Path = strings.TrimSuffix(strings.TrimRight(url.Path, "/"), path) + path
	}
	return url.String(), nil
}

// resolveTrace fills an unset endpoint from OpenTelemetry's variables. They may be meant for other programs, so a fault in them only warns.
func (c *Config) resolveTrace() {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	name, path := tracesEndpoint, ""
	if variable(name) == "" {
		name, path = otlpEndpoint, tracesPath
	}
	exporters := strings.Fields(strings.ReplaceAll(strings.ToLower(variable("OTEL_TRACES_EXPORTER")), ",", " "))
	turnedOff := strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true") || slices.Contains(exporters, "none")
	if c.Engine.Trace.Endpoint != "" || variable(name) == "" || turnedOff {
		return
	}
	if len(exporters) > 0 && !slices.Contains(exporters, "otlp") {
		c.warnf("no traces are sent: reins has only the otlp exporter; add it to OTEL_TRACES_EXPORTER, or set that to none")
		return
	}
	if strings.EqualFold(cmp.Or(variable("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), variable("OTEL_EXPORTER_OTLP_PROTOCOL")), "grpc") {
		c.warnf("no traces are sent: %s is for gRPC, and reins sends OTLP over HTTP; set trace.endpoint to the collector's HTTP port, usually 4318", name)
		return
	}
	var err error
	if c.Engine.Trace.Endpoint, err = collector(variable(name), path); err != nil {
		c.warnf("no traces are sent: %s %v", name, err)
	}
}
