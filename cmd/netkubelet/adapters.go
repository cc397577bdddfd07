package main

import (
	"github.com/netkubelet/netkubelet/adapters/nexusdashboard"
	"github.com/netkubelet/netkubelet/adapters/sdwan"
	"github.com/netkubelet/netkubelet/pkg/adapter"
)

func newRegistry() (adapter.Registry, error) {
	return adapter.NewRegistry(nexusdashboard.Descriptor(), sdwan.Descriptor())
}
