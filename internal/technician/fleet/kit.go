// Package fleet sets up many boards from one sheet of lanes.
//
// At a desk, [Plan] makes a [Kit] for each lane and [ACL] the broker's access
// list. On a [Board], provisioning takes the kit from the boot partition, makes
// the board's key, leaves a certificate request there, and installs the signed
// certificate at a later boot.
package fleet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"example.org/edge-agent/uplink/message"
)

// The files on a boot partition.
const (
	KitFile    = "edge-agent.yaml"
	bundleFile = "booths.pem"
	logFile    = "edge-agent.log"
)

// The files in a board's config folder that no kit may bring.
const (
	configFile      = "config.yaml"
	keyFile         = "booth.key"
	certificateFile = "booth.pem"
	stateLink       = "state"
)

// Kit is all that a board needs: a config, and the files that it names. Saved,
// it is the config as it stands, and then any files as a second YAML document.
type Kit struct {
	Config []byte
	Files  map[string]string
}

const (
	kitFormat   = 1
	maxKitBytes = 16 << 20
	filesMarker = "\n--- # files\n"
)

type kitFiles struct {
	Files map[string]string `yaml:"files"`
	// Format comes last, so that a kit that was cut short lacks it.
	Format int `yaml:"format"`
}

// Marshal returns the kit as it is saved.
func (k Kit) Marshal() ([]byte, error) {
	files, err := yaml.Marshal(kitFiles{k.Files, kitFormat})
	text := slices.Concat(bytes.TrimRight(k.Config, "\n"), []byte(filesMarker), files)
	return text, errors.Join(err, checkKitSize(len(text)))
}

func checkKitSize(size int) error {
	if size > maxKitBytes {
		return fmt.Errorf("a config and its files may take up %d MiB at most", maxKitBytes>>20)
	}
	return nil
}

// parseKit takes text with Unix line ends. A plain config is a kit too.
func parseKit(text []byte) (Kit, error) {
	config, rest, hasFiles := bytes.Cut(text, []byte(filesMarker))
	if err := checkKitSize(len(text)); err != nil || !hasFiles {
		return Kit{Config: text}, err
	}
	var files kitFiles
	switch err := yaml.Unmarshal(rest, &files); {
	case files.Format > kitFormat:
		return Kit{}, fmt.Errorf("format %d needs a newer edge-agent", files.Format)
	case err != nil || files.Format != kitFormat:
		// The library's error could quote a secret.
		return Kit{}, errors.New("its files are damaged or cut short; copy it again")
	}
	for name := range files.Files {
		if err := message.CheckName(name); err != nil {
			return Kit{}, fmt.Errorf("the name of a file: %w", err)
		}
		if slices.Contains([]string{configFile, keyFile, certificateFile, stateLink}, name) {
			return Kit{}, fmt.Errorf("it may not bring %s, which is the board's own", name)
		}
	}
	return Kit{slices.Concat(config, []byte("\n")), files.Files}, nil
}
