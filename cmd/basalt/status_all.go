package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/report"
)

// instanceReport is an element of what `basalt status -all -json` prints.
type instanceReport struct {
	Name    string          `json:"name"`
	Where   string          `json:"where"`
	Remote  bool            `json:"remote"`
	Healthy bool            `json:"healthy"`
	Error   string          `json:"error,omitempty"`
	Status  *monitor.Status `json:"status,omitempty"`
}

// statusOfAll asks every instance and remote at once. With check, it fails unless all are healthy.
func statusOfAll(ctx context.Context, t target, check, asJSON bool) error {
	if t.name != "" || t.remote.URL != "" || t.pid != 0 {
		return usagef("-all reports on every process, so name none")
	}
	roster := t.roster()
	defer roster.Close()
	listed, err := roster.List(ctx)
	if err != nil {
		return err
	}
	sightings := make([]report.Sighting, len(listed))
	var asking sync.WaitGroup
	for i, instance := range listed {
		asking.Go(func() {
			status, err := instance.Ask(ctx)
			sightings[i] = report.Sighting{Instance: instance, Status: status, Failure: err}
		})
	}
	asking.Wait()

	if err := printSightings(sightings, asJSON); err != nil || !check {
		return err
	}
	var unhealthy []string
	for _, s := range sightings {
		if !s.Healthy() {
			unhealthy = append(unhealthy, s.Name)
		}
	}
	switch {
	case len(sightings) == 0:
		return exitError{errors.New("not healthy: nothing runs"), exitHoles}
	case len(unhealthy) > 0:
		return exitError{fmt.Errorf("not healthy: %s", strings.Join(unhealthy, ", ")), exitHoles}
	}
	return nil
}

func printSightings(sightings []report.Sighting, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Print(report.Instances(sightings))
		return err
	}
	reports := make([]instanceReport, len(sightings))
	for i, s := range sightings {
		reports[i] = instanceReport{Name: s.Name, Where: s.Where, Remote: s.Remote, Healthy: s.Healthy()}
		if s.Failure != nil {
			reports[i].Error = s.Failure.Error()
		} else {
			reports[i].Status = &s.Status
		}
	}
	return printJSON(reports)
}
