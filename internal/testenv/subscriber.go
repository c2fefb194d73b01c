package testenv

import (
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

// Message is one that a [Subscriber] got.
type Message struct {
	Topic   string
	Payload []byte
	At      time.Time
}

// Subscriber is a central system built on plain paho. Its session outlasts a
// restart of the broker.
type Subscriber struct {
	t      testing.TB
	client mqtt.Client

	mu  sync.Mutex
	got []Message
}

// Subscribe connects to a broker, and collects what matches filter until the
// test ends.
func Subscribe(t testing.TB, url, filter string, adjust ...func(*mqtt.ClientOptions)) *Subscriber {
	s := &Subscriber{t: t}
	options := mqtt.NewClientOptions().AddBroker(url).SetClientID(rand.Text()).SetCleanSession(false).
		SetLogger(slog.New(slog.DiscardHandler)).SetMaxReconnectInterval(50 * time.Millisecond).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.got = append(s.got, Message{m.Topic(), m.Payload(), time.Now()})
		})
	for _, change := range adjust {
		change(options)
	}
	s.client = mqtt.NewClient(options)
	s.await(s.client.Connect())
	t.Cleanup(func() { s.client.Disconnect(0) })
	s.await(s.client.Subscribe(filter, 1, nil))
	return s
}

func (s *Subscriber) await(token mqtt.Token) {
	if err := mqtt.WaitTokenTimeout(token, Patience); err != nil {
		s.t.Fatal(err)
	}
}

// Publish sends a message at QoS 1, and waits for the broker.
func (s *Subscriber) Publish(topic string, retained bool, payload []byte) {
	Eventually(s.t, "the subscriber is connected", s.client.IsConnectionOpen)
	s.await(s.client.Publish(topic, 1, retained, payload))
}

// Messages returns what has come so far on the topics that end in suffix.
func (s *Subscriber) Messages(suffix string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.got), func(m Message) bool { return !strings.HasSuffix(m.Topic, suffix) })
}

// Await returns the first message, on a topic that ends in suffix, that contains
// all the given texts.
func (s *Subscriber) Await(suffix string, texts ...string) (found Message) {
	Eventually(s.t, "a message on "+suffix+" has "+strings.Join(texts, " and "), func() bool {
		return slices.ContainsFunc(s.Messages(suffix), func(m Message) bool {
			found = m
			return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(m.Payload), text) })
		})
	})
	return found
}
