package netfile

import "strconv"

// numbers is a list of numbers, with the line of each.
type numbers struct {
	values []float64
	lines  []int32
}

func (n *numbers) add(line int, word string) error {
	value, err := parseNumber(line, word)
	n.values, n.lines = append(n.values, value), append(n.lines, int32(line))
	return err
}

func parseNumber(line int, word string) (float64, error) {
	value, err := strconv.ParseFloat(word, 64)
	if err != nil {
		return 0, errorAt(line, "%.40q is not a number", word)
	}
	return value, nil
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

func joinNumbers(values []float64, separator string) string {
	b := make([]byte, 0, 256)
	for i, value := range values {
		if i > 0 {
			b = append(b, separator...)
		}
		b = strconv.AppendFloat(b, value, 'g', -1, 64)
	}
	return string(b)
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
