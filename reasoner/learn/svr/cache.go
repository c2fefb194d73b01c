package svr

// rowCache keeps rows of a kernel matrix. When it is full it evicts by the clock algorithm:
// a row that has not been asked for since the hand last passed, and never the latest.
type rowCache struct {
	fill   func(dst []float32, i int)
	rows   [][]float32 // by index; nil if not kept
	recent []bool
	room   int // rows that may still be allocated
	hand   int
	latest int
}

func newRowCache(n, bytes int, fill func(dst []float32, i int)) *rowCache {
	return &rowCache{fill: fill, rows: make([][]float32, n), recent: make([]bool, n), room: max(2, bytes/(4*padded(n)))}
}

// row returns one that stays valid through the next call.
func (c *rowCache) row(i int) []float32 {
	if c.rows[i] == nil {
		c.rows[i] = c.spare()
		c.fill(c.rows[i], i)
	}
	c.recent[i], c.latest = true, i
	return c.rows[i]
}

func (c *rowCache) spare() []float32 {
	if c.room > 0 {
		c.room--
		return make([]float32, padded(len(c.rows)))
	}
	for {
		c.hand = (c.hand + 1) % len(c.rows)
		if row := c.rows[c.hand]; row != nil && !c.recent[c.hand] && c.hand != c.latest {
			c.rows[c.hand] = nil
			return row
		}
		c.recent[c.hand] = false
	}
}
