package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
	"example.org/edge-agent/internal/common/yamlfile"
	"example.org/edge-agent/internal/daemon/booth"
	"example.org/edge-agent/internal/daemon/facefiles"
	"example.org/edge-agent/internal/daemon/sensors"
	"example.org/edge-agent/uplink/message"
)

const schemaFile = "../../../configs/config.schema.json"

var update = flag.Bool("update", false, "bring the config's schema up to the structs, keeping its descriptions")

type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []json.RawMessage  `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	MinItems    int                `json:"minItems,omitempty"`
	MaxItems    int                `json:"maxItems,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      *bool              `json:"additionalProperties,omitempty"`
	// Dependencies lets a key stand only beside the drivers that take it.
	Dependencies map[string]*schema `json:"dependencies,omitempty"`
}

func enum[T any](values ...T) *schema {
	s := &schema{}
	for _, value := range values {
		text, _ := json.Marshal(value)
		s.Enum = append(s.Enum, text)
	}
	return s
}

func schemaOf(t reflect.Type) *schema {
	stages, hazards := message.Stages(), message.Hazards()
	switch t {
	case reflect.TypeFor[time.Duration]():
		return &schema{Type: []string{"string"}, Pattern: `^([0-9.]+(ms|s|m|h))+$`}
	case reflect.TypeFor[frame.Rotation]():
		return enum(0, 90, 180, 270)
	case reflect.TypeFor[message.Stage]():
		return enum(stages[:]...)
	case reflect.TypeFor[message.Hazard]():
		return enum(hazards[:]...)
	case reflect.TypeFor[booth.Check]():
		return enum(booth.RoutineChecks()...)
	case reflect.TypeFor[booth.Switch]():
		return enum(booth.On, booth.Off)
	case reflect.TypeFor[facefiles.Embedder]():
		return enum(facefiles.MBF, facefiles.MFN, facefiles.Dlib, facefiles.Custom)
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return schemaOf(t.Elem())
	case t.Kind() == reflect.Struct:
		return sectionOf(t)
	case t.Kind() == reflect.Map:
		s := section()
		for _, name := range schemaOf(t.Key()).Enum {
			s.Properties[strings.Trim(string(name), `"`)] = schemaOf(t.Elem())
		}
		return s
	case t.Kind() == reflect.Array:
		return &schema{Type: []string{"array"}, Items: schemaOf(t.Elem()), MinItems: t.Len(), MaxItems: t.Len()}
	case t.Kind() == reflect.Slice:
		return &schema{Type: []string{"array"}, Items: schemaOf(t.Elem())}
	case t.Kind() == reflect.Bool:
		return &schema{Type: []string{"boolean"}}
	case zero.CanInt() || zero.CanUint():
		return &schema{Type: []string{"integer"}}
	case zero.CanFloat():
		return &schema{Type: []string{"number"}}
	}
	return &schema{Type: []string{"string", "number"}} // Digits are read as they are written.
}

// section may be null, as when all its keys are commented out.
func section() *schema {
	return &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, Others: new(false), Dependencies: map[string]*schema{}}
}

func sectionOf(t reflect.Type) *schema {
	s := section()
	for key, field := range yamlfile.Keys(t) {
		s.Properties[key] = schemaOf(field.Type)
	}
	if t == reflect.TypeFor[sensors.Config]() {
		for sensor := range frame.NumSensors {
			s.Properties[sensor.String()].addDrivers(sensors.KindOf(sensor))
		}
	}
	return s
}

// addDrivers adds what the descriptors say to a sensor's section.
func (s *schema) addDrivers(kind sensors.Kind) {
	var names []string
	takers, helps := map[string][]string{}, map[string][]string{}
	for _, d := range kind.Drivers {
		names = append(names, d.Name)
		for _, key := range d.Keys {
			name := key.Info().Name
			takers[name], helps[name] = append(takers[name], d.Name), append(helps[name], help(key.Info()))
		}
	}
	for name, takenBy := range takers {
		s.Dependencies[name] = &schema{Properties: map[string]*schema{"driver": enum(takenBy...)}}
		texts := helps[name]
		if len(slices.Compact(slices.Clone(texts))) > 1 {
			for i := range texts {
				texts[i] = takenBy[i] + ": " + texts[i]
			}
		}
		s.Properties[name].Description = strings.Join(slices.Compact(texts), " ")
	}
	for _, key := range kind.Keys {
		s.Properties[key.Info().Name].Description = help(key.Info())
	}
	slices.Sort(names)
	s.Required, s.Properties["driver"] = []string{"driver"}, enum(names...)
	s.Properties["driver"].Description = "The code that reads this sensor."
}

func help(key drivers.KeyInfo) string {
	text := key.Help
	if key.Allowed != "" {
		text += " Values: " + key.Allowed + "."
	}
	if key.Default != "" {
		text += " Default: " + key.Default + "."
	}
	return text
}

// describeAs takes the descriptions that no descriptor gives from the published
// schema, where they are edited, and returns the keys that have none.
func (s *schema) describeAs(published *schema, path string) (missing []string) {
	if published == nil {
		published = &schema{}
	}
	if s.Description = cmp.Or(s.Description, published.Description); s.Description == "" {
		missing = append(missing, path)
	}
	for key, property := range s.Properties {
		like := published.Properties[key]
		if hazards := message.Hazards(); like == nil && slices.Contains(hazards[:], message.Hazard(key)) {
			like = published.Properties[string(hazards[0])] // All hazards' keys are described alike.
		}
		missing = append(missing, property.describeAs(like, path+"."+key)...)
	}
	return missing
}

func TestTheSchemaFollowsTheStructs(t *testing.T) {
	text, err := os.ReadFile(schemaFile)
	var published schema
	if err == nil {
		err = json.Unmarshal(text, &published)
	}
	if err != nil {
		t.Fatal(err)
	}
	current := schemaOf(reflect.TypeFor[Config]())
	current.Dialect = "http://json-schema.org/draft-07/schema#"
	if missing := current.describeAs(&published, ""); len(missing) > 0 {
		t.Errorf("describe these in %s: %v", schemaFile, missing)
	}
	want, err := json.MarshalIndent(current, "", "  ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile(schemaFile, want, 0o644)
	} else if !bytes.Equal(text, want) {
		t.Error("the schema is out of date; run: go test ./internal/daemon/config -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheSchemaAndTheAgentAgreeOnExamplesAndMistakes(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(schemaFile)
	examples, _ := filepath.Glob("../../../configs/examples/*.yaml")
	if err != nil || len(examples) < 3 {
		t.Fatal(examples, err)
	}
	valid := map[string]bool{
		complete: true, "booth: 123\nface:\nscreening: {timeout: 1m30s, impacts: {impostor: 5}, required: [id_validation]}": true,
		"boot: a": false, "sensors: {audio: {driver: v4l2}}": false, "sensors: {audio: {card: a}}": false,
		"sensors: {thermal: {driver: amg88xx, spi: /dev/spidev0.0}}": false, "sensors: {camera: {driver: v4l2, rotate: 45}}": false,
		"screening: {timeout: 90}": false, "screening: {impacts: {liar: 1}}": false, "journal: {max_mib: 1.5}": false,
	}
	for _, path := range examples {
		text, err := yamlfile.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		valid[string(text)] = true
	}
	for text, want := range valid {
		var document map[string]any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		_, agentErr := Parse("config.yaml", []byte(text))
		if schemaErr := compiled.Validate(document); (schemaErr == nil) != want || (agentErr == nil) != want {
			t.Errorf("%s\nthe schema says %v, and the agent %v", text, schemaErr, agentErr)
		}
	}
}
