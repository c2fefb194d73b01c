package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/backoffice"
	"example.org/edge-agent/internal/cli"
	"example.org/edge-agent/internal/signing"
	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

func signCommand() *cobra.Command {
	return cli.Group("sign", "Sign an update or an erasure, and print or publish it", signDesiredCommand(), signEraseCommand())
}

// signer holds the flags that the sign commands share.
type signer struct {
	keyPath string
	to      message.Address
	broker  *uplink.Broker
}

func signerFlags(cmd *cobra.Command) *signer {
	s, flags := &signer{broker: brokerFlags(cmd)}, cmd.Flags()
	flags.StringVar(&s.keyPath, "key", "", "the private key's `file`")
	flags.StringVar(&s.to.Site, "site", "", "the site's `name`")
	flags.StringVar(&s.to.Booth, "booth", message.AllBooths, "the booth's `name`")
	cobra.CheckErr(cmp.Or(cmd.MarkFlagRequired("key"), cmd.MarkFlagRequired("site")))
	return s
}

func (s *signer) sign(purpose string, content []byte) ([]byte, error) {
	if err := cmp.Or(message.CheckName(s.to.Site), message.CheckName(s.to.Booth)); err != nil {
		return nil, cli.Usagef("the name %w", err)
	}
	key, err := signing.LoadPrivateKey(s.keyPath)
	if err != nil {
		return nil, err
	}
	return key.Sign(purpose, content), nil
}

// issue prints a signed message or, given a broker, publishes it.
func issue(cmd *cobra.Command, broker uplink.Broker, m any, out uplink.Outbound) (err error) {
	if broker.URL == "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "publish this on %s at QoS 1, with retain %t\n", out.Topic, out.Retained)
		return json.NewEncoder(cmd.OutOrStdout()).Encode(m)
	}
	out.Payload, err = json.Marshal(m)
	if err := cmp.Or(err, checkBrokerFlags(broker)); err != nil {
		return err
	}
	if err := uplink.PublishConfirmed(cmd.Context(), broker, out); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "published on", out.Topic)
	return nil
}

func signDesiredCommand() *cobra.Command {
	var version uint64
	var withdraw bool
	cmd := &cobra.Command{
		Use:     "desired model|estimator|settings FILE --key FILE --site SITE --version N",
		Short:   "Sign a model, an estimator or settings for a site or one booth",
		Example: "  edge-agent sign desired model booth.yaml --key site.key --site yyc --version 2 --broker tls://mqtt.example.org",
		Args:    cobra.RangeArgs(1, 2),
	}
	s := signerFlags(cmd)
	cmd.Flags().Uint64Var(&version, "version", 0, "a `number` above the last one signed for this site or booth")
	cmd.Flags().BoolVar(&withdraw, "withdraw", false, "in place of FILE: go back to the site's version, or to the booth's config")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch names := message.DesiredNames(); {
		case !slices.Contains(names[:], args[0]):
			return cli.Usagef("%q is not model, estimator or settings", args[0])
		case version == 0:
			return cli.Usagef("give a --version of 1 or more")
		case withdraw == (len(args) == 2):
			return cli.Usagef("give either a file or --withdraw")
		case !withdraw && args[1] == "": // To the loaders it means what is built in.
			return cli.Usagef("the file's name is empty")
		}
		update := message.Desired{Site: s.to.Site, Booth: s.to.Booth, Name: args[0], Version: version}
		if !withdraw {
			if update.Content, err = backoffice.ReadDesired(args[0], args[1]); err != nil {
				return err
			}
		}
		if update.Signature, err = s.sign(update.Signed()); err != nil {
			return err
		}
		return issue(cmd, *s.broker, update, uplink.Outbound{Topic: s.to.NamedTopic(message.KindDesired, update.Name), Retained: true})
	}
	return cmd
}

func signEraseCommand() *cobra.Command {
	var validity time.Duration
	cmd := &cobra.Command{
		Use:   "erase REFERENCE --key FILE --site SITE",
		Short: "Sign a command that erases a traveller's records at a site or one booth",
		Args:  cobra.ExactArgs(1),
	}
	s := signerFlags(cmd)
	cmd.Flags().DurationVar(&validity, "valid-for", 24*time.Hour, "how long the command may be repeated")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if validity < time.Minute {
			return cli.Usagef("--valid-for must be a minute or more")
		}
		command := message.Command{ID: "erase-" + rand.Text(), Type: message.Erase, Expires: time.Now().Add(validity).UTC().Truncate(time.Second)}
		if err := command.Reference.UnmarshalText([]byte(args[0])); err != nil {
			return cli.Usagef("%w; 'edge-agent reference' computes one", err)
		}
		if command.Signature, err = s.sign(command.Signed(s.to)); err != nil {
			return err
		}
		return issue(cmd, *s.broker, command, uplink.Outbound{Topic: s.to.Topic(message.KindCommand)})
	}
	return cmd
}
