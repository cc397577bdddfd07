package labtest

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"

	metricservice "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	traceservice "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	"google.golang.org/grpc"
)

// Collector is an OTLP receiver on loopback.
type Collector struct {
	Address string

	mu      sync.Mutex
	records []Record
}

// Record is a span or a data point.
type Record struct {
	// Kind is span, gauge or sum.
	Kind, Name string
	// Attributes include the resource's.
	Attributes map[string]string
	Value      float64
	ID, Parent string
}

// StartCollector runs a collector until the process ends.
func StartCollector() *Collector {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	c, server := &Collector{Address: listener.Addr().String()}, grpc.NewServer()
	metricservice.RegisterMetricsServiceServer(server, &metricReceiver{Collector: c})
	traceservice.RegisterTraceServiceServer(server, &traceReceiver{Collector: c})
	go func() { _ = server.Serve(listener) }()
	return c
}

// Records lists what has arrived from or about a namespace.
func (c *Collector) Records(namespace string) []Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.records), func(r Record) bool {
		return r.Attributes["k8s.namespace.name"] != namespace && r.Attributes["netkubelet.object.namespace"] != namespace
	})
}

func (c *Collector) add(record Record, attributes ...[]*common.KeyValue) {
	record.Attributes = map[string]string{}
	for _, pair := range slices.Concat(attributes...) {
		record.Attributes[pair.GetKey()] = pair.GetValue().GetStringValue()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.records = append(c.records, record)
}

type metricReceiver struct {
	metricservice.UnimplementedMetricsServiceServer
	*Collector
}

func (r *metricReceiver) Export(_ context.Context, request *metricservice.ExportMetricsServiceRequest) (*metricservice.ExportMetricsServiceResponse, error) {
	for _, resource := range request.GetResourceMetrics() {
		for _, scope := range resource.GetScopeMetrics() {
			for _, metric := range scope.GetMetrics() {
				kind, points := "gauge", metric.GetGauge().GetDataPoints()
				if sum := metric.GetSum(); sum != nil {
					kind, points = "sum", sum.GetDataPoints()
				}
				for _, point := range points {
					r.add(Record{Kind: kind, Name: metric.GetName(), Value: point.GetAsDouble()}, resource.GetResource().GetAttributes(), point.GetAttributes())
				}
			}
		}
	}
	return &metricservice.ExportMetricsServiceResponse{}, nil
}

type traceReceiver struct {
	traceservice.UnimplementedTraceServiceServer
	*Collector
}

func (r *traceReceiver) Export(_ context.Context, request *traceservice.ExportTraceServiceRequest) (*traceservice.ExportTraceServiceResponse, error) {
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				record := Record{Kind: "span", Name: span.GetName(), ID: fmt.Sprintf("%x", span.GetSpanId()), Parent: fmt.Sprintf("%x", span.GetParentSpanId())}
				r.add(record, resource.GetResource().GetAttributes(), span.GetAttributes())
			}
		}
	}
	return &traceservice.ExportTraceServiceResponse{}, nil
}
