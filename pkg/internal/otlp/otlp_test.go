package otlp

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// collector takes any export over TLS. Its certificate is its own CA, and names 127.0.0.1 but not localhost.
type collector struct {
	endpoint, ca string

	mu      sync.Mutex
	exports []string
}

func startCollector(t *testing.T) *collector {
	c := &collector{}
	server := httptest.NewUnstartedServer(grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		request := &emptypb.Empty{}
		if err := stream.RecvMsg(request); err != nil {
			return err
		}
		c.mu.Lock()
		c.exports = append(c.exports, string(request.ProtoReflect().GetUnknown()))
		c.mu.Unlock()
		return stream.SendMsg(&emptypb.Empty{})
	})))
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	c.endpoint, c.ca = server.Listener.Addr().String(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return c
}

func (c *collector) got(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.exports, func(export string) bool { return strings.Contains(export, name) })
}

func optionsOf(t *testing.T, args ...string) *Options {
	options, flags := &Options{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	options.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return options
}

func export(ctx context.Context, options *Options, name string) error {
	exporter, err := options.MetricExporter(ctx)
	if err != nil {
		return err
	}
	metric := metricdata.Metrics{Name: name, Data: metricdata.Gauge[float64]{DataPoints: []metricdata.DataPoint[float64]{{Value: 1}}}}
	return exporter.Export(ctx, &metricdata.ResourceMetrics{Resource: Resource("lab", "worker"), ScopeMetrics: []metricdata.ScopeMetrics{{Metrics: []metricdata.Metrics{metric}}}})
}

func TestMetricsReachOnlyACollectorThatIsTrusted(t *testing.T) {
	c := startCollector(t)
	for name, test := range map[string]struct{ endpoint, flag, refusal string }{
		"its CA":             {c.endpoint, "--otlp-ca=" + c.ca, ""},
		"the system's roots": {c.endpoint, "--otlp-ca=", "certificate"},
		"another host name":  {strings.Replace(c.endpoint, "127.0.0.1", "localhost", 1), "--otlp-ca=" + c.ca, "not localhost"},
		"a CA of no PEM":     {c.endpoint, "--otlp-ca=none", "caBundle"},
		"no TLS":             {c.endpoint, "--otlp-insecure", "Unavailable"},
	} {
		err := export(t.Context(), optionsOf(t, "--otlp-endpoint="+test.endpoint, test.flag), name)
		if trusted := test.refusal == ""; c.got(name) != trusted || (err == nil) != trusted || err != nil && !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%s: arrived %v, with %v", name, c.got(name), err)
		}
	}
}

func TestTracesAreFlushedOverTLS(t *testing.T) {
	c := startCollector(t)
	flush, err := optionsOf(t, "--otlp-endpoint="+c.endpoint, "--otlp-ca="+c.ca, "--otlp-trace-ratio=1").StartTraces("lab", "worker")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tracer = nil })
	Request(t.Context(), "restconf", "floor1-sw1", time.Now(), "")
	if flush(); !c.got("floor1-sw1") {
		t.Error("the span did not arrive")
	}
}
