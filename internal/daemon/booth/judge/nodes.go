package judge

import "slices"

// Node is a node of the model that the booth observes or reads. Each [Model]
// finds it by name.
type Node int

type nodeSpec struct {
	name   string
	states []string
}

// nodeSpecs is indexed by Node.
var nodeSpecs []nodeSpec

// node declares a node that the booth needs, with its states in order.
func node(name string, states ...string) Node {
	if i := slices.IndexFunc(nodeSpecs, func(s nodeSpec) bool { return s.name == name }); i >= 0 {
		return Node(i)
	}
	nodeSpecs = append(nodeSpecs, nodeSpec{name, states})
	return Node(len(nodeSpecs) - 1)
}

// The indices of the states no and yes.
const no, yes = 0, 1

var noYes = []string{"no", "yes"}

func yesNoNode(name string) Node { return node(name, noYes...) }
func countNode(name string) Node { return node(name, "alone", "unclear", "extra") }

// The hazards and the stages declare their own nodes.
var (
	riskNode     = yesNoNode("risk")
	referralNode = yesNoNode("referral")
	intentNode   = yesNoNode("intent")

	advanceNode     = node("advance", "cleared", "flagged")
	advanceCopyNode = node("advance_copy", "current", "stale")

	bookingLeakedNode  = yesNoNode("booking_leaked")
	documentLeakedNode = yesNoNode("document_leaked")
	portraitLeakedNode = yesNoNode("portrait_leaked")

	reliabilityNode = node("id_reliability", "high", "medium", "low")
	scanNode        = node("id_scan", "first", "second", "third", "failed")
	chipNode        = node("id_chip", "present", "absent")
	expiryNode      = node("id_expiry", "in_date", "expired")
	idSourceNode    = node("id_source", "good", "poor", "none")

	faceSeenNode       = yesNoNode("face_seen")
	livenessNode       = node("liveness", "passed", "failed")
	hostLivenessNode   = node("host_liveness", "passed", "failed")
	cameraLivenessNode = node("camera_liveness", "passed", "failed")
	listSeenNode       = yesNoNode("list_seen")
	pictureNode        = node("face_picture", "good", "poor", "none")
	faceResultNode     = node("face_result", "passed", "failed", "none")

	warnedNode       = yesNoNode("warned")
	seenAgainNode    = yesNoNode("seen_again")
	cameraCountNode  = countNode("camera_count")
	thermalCountNode = countNode("thermal_count")
	radarCountNode   = countNode("radar_count")

	objectNode    = yesNoNode("object_seen")
	implantNode   = yesNoNode("implant_declared")
	radarLookNode = node("radar_look", "good", "poor", "advisory", "none")

	voiceNode    = yesNoNode("voice_stress")
	delayNode    = yesNoNode("slow_answer")
	warmingNode  = yesNoNode("face_warming")
	tensionNode  = yesNoNode("tense_expression")
	slurringNode = yesNoNode("slurring")
	swayNode     = yesNoNode("sway")
)
