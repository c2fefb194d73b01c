// Command consumer prints the travellers that booths refer to an officer.
//
//	go run ./docs/examples/consumer tcp://127.0.0.1:1883
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"example.org/edge-agent/uplink"
	"example.org/edge-agent/uplink/message"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: consumer URL")
	}
	watcher := uplink.Watcher{
		Broker: uplink.Broker{URL: os.Args[1]},
		// It stores nothing, and so confirms nothing. One that does would set Resume and Checkpoint.
		FromConfirmed: true,
		Record: func(r message.Record) {
			if s := r.Summary; s != nil && s.Recommendation == message.Refer {
				fmt.Printf("%s/%s refers %s: risk %.3f, trust %.2f\n", r.Site, r.Booth, s.Crossing, s.Risk.P, s.Trust.P)
			}
		},
		Gap: func(g uplink.Gap) { log.Printf("%s/%s: records %d to %d: %s", g.Site, g.Booth, g.From, g.To, g.Cause) },
	}
	log.Fatal(watcher.Run(context.Background()))
}
