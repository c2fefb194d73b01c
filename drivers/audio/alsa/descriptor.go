package alsa

import (
	"fmt"
	"strconv"
	"strings"

	"example.org/edge-agent/drivers"
	"example.org/edge-agent/frame"
)

var (
	cardKey    = drivers.Text("card", drivers.PlainValue, "The card's id, or part of its name, as 'arecord -l' shows them. It may be left out if only one card can capture.")
	deviceKey  = drivers.Between("device", 0, 0, 31, "The capture device on that card.")
	channelKey = drivers.Between("channel", 0, 0, 32, "From 1; 0 averages all. Set it for one I2S microphone, which fills one of two.")
	rateKey    = drivers.Between[frame.Hertz]("rate", 16000, 8000, 96000, "Samples a second. The card's nearest rate from here upwards is used, or else its highest.")
)

// Driver describes this driver to the agent.
var Driver = drivers.Descriptor[frame.Audio]{
	Spec: drivers.Spec{
		Name: "alsa", Part: "USB microphone, or I2S (INMP441, ICS-43434, SPH0645)", Bus: "USB, I2S",
		Gives: "Mono sound with its DC offset removed", FoundBy: "Each capture device, by its card's id",
		Keys:  []drivers.AnyKey{cardKey, deviceKey, channelKey, rateKey},
		Nodes: []string{"/dev/snd/pcmC*c"},
		Find:  findMicrophones,
	},
	Open: open,
}

func open(host drivers.Host, s drivers.Settings) (drivers.Source[frame.Audio], error) {
	path, err := Find(cardKey.In(s), deviceKey.In(s))
	if err != nil {
		return nil, err
	}
	node, err := host.Node(path)
	if err != nil {
		return nil, err
	}
	return New(node, host.Clock(), Options{Rate: rateKey.In(s), Channel: channelKey.In(s)})
}

func findMicrophones(b drivers.Board) (found []drivers.Found) {
	for _, node := range b.Glob("/dev/snd/pcmC*D*c") {
		var card, device int
		if _, err := fmt.Sscanf(node, "/dev/snd/pcmC%dD%dc", &card, &device); err != nil {
			continue
		}
		id := b.Attribute(fmt.Sprintf("/sys/class/sound/card%d/id", card))
		f := drivers.Found{Label: "sound card " + id, Keys: []drivers.Entry{drivers.TextEntry("card", id)}}
		if device != 0 {
			f.Keys = append(f.Keys, drivers.Entry{Name: "device", Value: strconv.Itoa(device)})
		}
		if strings.HasPrefix(id, "sndrpigooglevoi") { // the overlay that I2S microphones use
			f.Label, f.Keys = "I2S microphone; channel 2 if its L/R pin is high", append(f.Keys, drivers.Entry{Name: "channel", Value: "1"})
		}
		found = append(found, f)
	}
	return found
}
