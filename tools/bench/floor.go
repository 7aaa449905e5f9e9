package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// floor reads the replies that any indexer needs and does nothing with them:
// the metas of all heights, and the block and results of those with
// transactions. It runs in this process, so its CPU time counts as the node's.
func (l *lab) floor(ctx context.Context, c course) (sample, error) {
	const readers, stride = 32, 20
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: readers}}
	defer client.CloseIdleConnections()
	return l.observe(c, func() (sample, error) {
		started := time.Now()
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(readers)
		for from := int64(1); from <= c.chain.Tip(); from += stride {
			group.Go(func() error {
				return fetch(ctx, client, http.MethodPost, c.node.URL(), c.neededCalls(from, min(from+stride-1, c.chain.Tip())), io.Discard)
			})
		}
		err := group.Wait()
		return sample{wall: time.Since(started)}, err
	})
}

func (c course) neededCalls(from, to int64) string {
	batch := fmt.Appendf(nil, `[{"id":0,"method":"blockchain","params":["%d","%d"]}`, from, to)
	for height := from; height <= to; height++ {
		if c.chain.TxCount(height) > 0 {
			batch = fmt.Appendf(batch, `,{"id":1,"method":"block","params":["%d"]},{"id":2,"method":"block_results","params":["%[1]d"]}`, height)
		}
	}
	return string(batch) + "]"
}

// fetch copies a reply to dst.
func fetch(ctx context.Context, client *http.Client, method, url, body string, dst io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, reply.Status)
	}
	// The wrapper hides ReadFrom, which would read in small pieces.
	_, err = io.CopyBuffer(struct{ io.Writer }{dst}, reply.Body, make([]byte, 256<<10))
	return err
}
