package message

// Hazard is something that screening looks for.
type Hazard string

// The hazards.
const (
	InvalidDocument Hazard = "invalid_document"
	Impostor        Hazard = "impostor"
	ListedPerson    Hazard = "listed_person"
	ConcealedItem   Hazard = "concealed_item"
	Tailgating      Hazard = "tailgating"
	Impairment      Hazard = "impairment"
)

var hazards = [...]Hazard{InvalidDocument, Impostor, ListedPerson, ConcealedItem, Tailgating, Impairment}

// NumHazards is the length of [Hazards]. A later release may have more.
const NumHazards = len(hazards)

// Hazards lists every hazard.
func Hazards() [NumHazards]Hazard { return hazards }
