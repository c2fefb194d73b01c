package testenv

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

// Channel is one kind of topic, as it is published.
type Channel struct {
	Name     string
	Retained bool
	pattern  string
	schema   *jsonschema.Schema
}

// Contract is the published AsyncAPI file and its schemas, to check MQTT traffic against.
type Contract []Channel

// LoadContract reads the contract from the folder of the docs.
func LoadContract(docs string) (Contract, error) {
	var api struct {
		Channels map[string]struct {
			Address  string
			Messages map[string]struct{ Payload map[string]string }
		}
		Operations map[string]struct {
			Bindings struct{ MQTT struct{ Retain bool } }
		}
	}
	text, err := os.ReadFile(filepath.Join(docs, "asyncapi.yaml"))
	if err == nil {
		err = yaml.Unmarshal(text, &api)
	}
	compiler, parameter := jsonschema.NewCompiler(), regexp.MustCompile(`\{\w+\}`)
	var all Contract
	for name, channel := range api.Channels {
		schema, err := compiler.Compile(filepath.Join(docs, channel.Messages[name].Payload["$ref"]))
		if err != nil {
			return nil, err
		}
		all = append(all, Channel{name, api.Operations[name].Bindings.MQTT.Retain, parameter.ReplaceAllString(channel.Address, "*"), schema})
	}
	return all, err
}

// Check returns a message's channel, and an error unless the message is valid there.
func (c Contract) Check(topic string, payload []byte) (Channel, error) {
	for _, channel := range c {
		if matches, _ := path.Match(channel.pattern, topic); matches {
			value, err := jsonschema.UnmarshalJSON(bytes.NewReader(payload))
			if err == nil {
				err = channel.schema.Validate(value)
			}
			return channel, err
		}
	}
	return Channel{}, fmt.Errorf("no channel has the topic %s", topic)
}
