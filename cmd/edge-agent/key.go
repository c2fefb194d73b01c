package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/central"
	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/signing"
	"example.org/edge-agent/uplink/message"
)

func keyCommand() *cobra.Command {
	return cli.Group("key", "Make a site's keys", &cobra.Command{
		Use:   "generate NAME",
		Short: "Make an Ed25519 pair: NAME.key signs, and booths trust NAME.pub",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			key := signing.Generate()
			return createKeyFiles(cmd,
				keyFile{args[0] + ".key", "keep it secret, and off the booths", key.PEM(), 0o600},
				keyFile{args[0] + ".pub", "each booth's trusted_keys_file", key.Public().PEM(), 0o644})
		},
	}, &cobra.Command{
		Use:   "reference FILE",
		Short: "Make the secret under which travellers' references are computed",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// With no line end, every program reads the same key.
			secret := []byte(rand.Text() + rand.Text())
			return createKeyFiles(cmd, keyFile{args[0], "the reference_key_file of each booth, and central's", secret, 0o600})
		},
	})
}

type keyFile struct {
	Path    string `json:"file"`
	Use     string `json:"use"`
	content []byte
	mode    os.FileMode
}

// createKeyFiles makes all the files or none, and replaces nothing.
func createKeyFiles(cmd *cobra.Command, files ...keyFile) error {
	for i, f := range files {
		file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.mode)
		made := files[:i]
		if err == nil {
			_, err = file.Write(f.content)
			err, made = errors.Join(err, file.Sync(), file.Close()), files[:i+1]
		}
		if err != nil {
			for _, f := range made {
				err = errors.Join(err, os.Remove(f.Path))
			}
			return err
		}
	}
	out := cli.NewOutput(cmd, func(t *cli.Table, f keyFile) { t.Row(f.Path, f.Use) })
	var err error
	for _, f := range files {
		err = errors.Join(err, out.Print(f))
	}
	return errors.Join(err, out.Flush())
}

func referenceCommand() *cobra.Command {
	var keyPath string
	cmd := &cobra.Command{
		Use:   "reference --key FILE ISSUER NUMBER YYMMDD",
		Short: "Compute a traveller's reference from their document and date of birth",
		Args:  cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			for i, field := range args {
				args[i] = strings.Map(zoneCharacter, strings.ToUpper(field))
			}
			if len(args[2]) > 6 {
				return cli.Usagef("the date of birth must be YYMMDD, as in the machine-readable zone")
			}
			key, err := central.LoadReferenceKey(keyPath)
			if err != nil {
				return err
			}
			format := "%s\n"
			if cli.WantsJSON(cmd) {
				format = `{"reference":"%s"}` + "\n"
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), format, message.Reference(key, args[0], args[1], args[2]))
			return err
		},
	}
	cmd.Flags().StringVar(&keyPath, "key", "", "the site's reference key `file`")
	cobra.CheckErr(cmd.MarkFlagRequired("key"))
	return cmd
}

// zoneCharacter drops fillers, and the spaces and marks of a printed number,
// which the machine-readable zone turns into fillers.
func zoneCharacter(c rune) rune {
	if unicode.IsLetter(c) || unicode.IsDigit(c) {
		return c
	}
	return -1
}
