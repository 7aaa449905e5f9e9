package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
)

// endpoint is a consumer that can be sent to.
type endpoint struct {
	config.Consumer
	key    []byte
	client *http.Client
}

func newEndpoint(consumer config.Consumer) (*endpoint, error) {
	key, err := consumer.Key()
	return &endpoint{Consumer: consumer, key: key, client: &http.Client{
		Timeout:   consumer.Timeout,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: consumer.Workers, IdleConnTimeout: 30 * time.Second},
		// A redirect would turn the POST into a GET, whose 200 would pass for a delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, err
}

// Sign returns the webhook-signature header of the Standard Webhooks scheme.
func Sign(key []byte, id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// send succeeds on a 2xx reply. Its errors hold neither the URL nor the reply, which may be secret.
func (e *endpoint) send(ctx context.Context, id string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the consumer's URL is not valid")
	}
	request.Header.Set("User-Agent", "basalt")
	for name, value := range e.Headers {
		request.Header.Set(name, value)
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", Sign(e.key, id, timestamp, body))

	reply, err := e.client.Do(request)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return fmt.Errorf("the consumer did not answer: %w", err)
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 64<<10) // so that the connection can be used again
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("the consumer answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	return nil
}
