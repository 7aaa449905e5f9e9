package sink

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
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

// httpSender posts messages, signed by the Standard Webhooks scheme.
type httpSender struct {
	url     string
	headers config.Headers
	key     []byte
	client  *http.Client
}

func newHTTP(cfg config.Sink, secure *tls.Config) (sender, error) {
	key, err := cfg.Key()
	return &httpSender{url: cfg.URL, headers: cfg.Headers, key: key, client: &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure, MaxIdleConnsPerHost: cfg.Workers + 1, IdleConnTimeout: 30 * time.Second,
		},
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
func (h *httpSender) send(ctx context.Context, m Message) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.url, bytes.NewReader(m.Body))
	if err != nil {
		return errors.New("the consumer's URL is not valid")
	}
	request.Header.Set("User-Agent", "basalt")
	for name, value := range h.headers {
		request.Header.Set(name, value)
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Basalt-Type", m.Type)
	request.Header.Set("Webhook-Id", m.ID)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", Sign(h.key, m.ID, timestamp, m.Body))

	reply, err := h.client.Do(request)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return fmt.Errorf("the consumer did not answer: %w", err)
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 64<<10) // so that the connection can be used again
	if reply.StatusCode/100 == 2 {
		return nil
	}
	err = fmt.Errorf("the consumer answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	switch reply.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return refusal{err}
	}
	return err
}

func (h *httpSender) close() { h.client.CloseIdleConnections() }
