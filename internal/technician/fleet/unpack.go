package fleet

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.org/edge-agent/internal/common/textfile"
	"example.org/edge-agent/internal/daemon/config"
	"example.org/edge-agent/internal/daemon/journal"
	"example.org/edge-agent/uplink/message"
)

// installKit installs the kit on the boot partition, if there is one, and erases it
// there. A bad kit stays where it is, and changes nothing.
func (b *Board) installKit() error {
	// Notepad adds ".txt", and Windows hides it.
	for _, name := range []string{KitFile, "edge-agent.yml", KitFile + ".txt"} {
		path := filepath.Join(b.BootDir, name)
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if err := b.install(path); err != nil {
			return err
		}
		// It may hold secrets, and any computer reads a boot partition. The name
		// goes first, so that a power cut leaves no kit of zeros.
		const erased = "edge-agent.old"
		if err := os.Rename(path, filepath.Join(b.BootDir, erased)); err != nil {
			return err
		}
		return errors.Join(b.writeBoot(erased, make([]byte, info.Size())), os.Remove(filepath.Join(b.BootDir, erased)))
	}
	return nil
}

func (b *Board) install(path string) error {
	text, err := textfile.ReadText(path)
	if err != nil {
		return err
	}
	kit, err := parseKit(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	address, err := b.try(kit, path)
	if err != nil {
		return err
	}
	if err := b.checkRename(address); err != nil {
		return err
	}
	if old, err := b.loadConfig(); err == nil && old.Booth != address.Booth {
		if err := b.removeKey(); err != nil {
			return err
		}
	}
	if err := kit.unpack(b.ConfigDir); err != nil {
		return err
	}
	b.report("This board is the booth %s.", address)
	return nil
}

// try checks a kit in a scratch folder, and returns whom it is for.
func (b *Board) try(kit Kit, name string) (message.Address, error) {
	scratch := filepath.Join(b.ConfigDir, ".trial")
	defer os.RemoveAll(scratch)
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700), kit.unpack(scratch)); err != nil {
		return message.Address{}, err
	}
	trial := filepath.Join(scratch, configFile)
	cfg, err := config.Load(trial)
	if err == nil {
		cfg.Broker.CertFile, cfg.Broker.KeyFile = "", "" // They come later.
		err = b.Check(cfg)
	}
	if err != nil {
		return message.Address{}, errors.New(strings.NewReplacer(trial, name, scratch+"/", "").Replace(err.Error()))
	}
	if dir := filepath.Clean(cfg.StateDir); dir != filepath.Join(scratch, stateLink) && dir != StateDir {
		return message.Address{}, fmt.Errorf("%s: state_dir: leave it out; the service can write only %s", name, StateDir)
	}
	return message.Address{Site: cfg.Site, Booth: cfg.Booth}, nil
}

// checkRename refuses a new name while records wait under the old one: only the
// old login can deliver them.
func (b *Board) checkRename(to message.Address) error {
	log, err := journal.Inspect(journal.DirIn(b.StateDir))
	if err != nil || log.Address() == to {
		return nil // The agent makes or mends its journal.
	}
	if e := log.Extent(); e.Delivered < e.Last {
		return fmt.Errorf("this board stays %s until it has delivered its records; let it reach its broker, then restart it", log.Address())
	}
	return nil
}

// unpack writes the config last, so that it never names a file that is missing.
func (k Kit) unpack(dir string) error {
	for name, content := range k.Files {
		if err := writeShared(filepath.Join(dir, name), []byte(content)); err != nil {
			return err
		}
	}
	return writeShared(filepath.Join(dir, configFile), k.Config)
}
