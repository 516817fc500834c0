package service

import (
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
)

func useCases(c Config, stopping <-chan struct{}) catalog.UseCases {
	return catalog.UseCases{Queries: &query.Queries{Store: c.Store, Pace: c.Pace, Stopping: stopping, Now: c.Now}}
}
