package netfile

import (
	"fmt"
	"strconv"
	"strings"

	"example.org/edge-agent/reasoner"
)

var uaiSyntax = syntax{comment: "#"}

// readUAI reads the format of the UAI competitions. Nodes and states are named
// by their numbers. A scope lists the parents and then the child, and the last
// of them changes fastest.
func readUAI(b *builder, text string) error {
	s := newScanner(text, uaiSyntax)
	if t := s.next(); t.is("MARKOV") {
		return errorAt(t.line, "this is a Markov network; only BAYES is supported")
	} else if !t.is("BAYES") {
		return t.unexpected(`"BAYES"`)
	}
	nodes := s.count("the number of variables", len(text))
	for i := 0; i < nodes && s.err == nil; i++ {
		states := numbered(s.count("a number of states", maxStates))
		s.fail(b.declare(s.line, reasoner.Node{Name: strconv.Itoa(i), States: states}))
	}
	tables := s.count("the number of tables", nodes)
	children, named := make([]int, tables), 0
	for i := 0; i < tables && s.err == nil; i++ {
		children[i] = readUAIScope(b, s)
		if strings.HasPrefix(s.rest, "   # ") { // how aGrUM notes a node's name
			named++
		}
	}
	if named == tables {
		s.fail(b.refuseAGrUM(s.line))
	}
	for i := 0; i < tables && s.err == nil; i++ {
		readUAITable(b, s, children[i])
	}
	if t := s.next(); t.class != classEnd {
		s.fail(t.unexpected("the end of the file"))
	}
	return s.err
}

// numbered returns the names 0, 1, 2 and so on.
func numbered(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

// count reads a whole number from 1 to most. After an error it returns 0.
func (s *scanner) count(what string, most int) int {
	t := s.next()
	switch n, err := strconv.Atoi(t.text); {
	case err != nil || n < 1:
		s.fail(t.unexpected(what))
	case n > most:
		s.fail(t.unexpected(fmt.Sprintf("%s, at most %d,", what, most)))
	default:
		return n
	}
	return 0
}

func readUAIScope(b *builder, s *scanner) (child int) {
	names := make([]string, s.count("the size of a scope", maxParents))
	for i := range names {
		names[i] = s.name()
	}
	if s.err != nil {
		return 0
	}
	child, err := b.link(s.line, names[len(names)-1], names[:len(names)-1])
	s.fail(err)
	return child
}

func readUAITable(b *builder, s *scanner, node int) {
	size := s.count("the size of a table", maxEntries)
	line := s.line
	var table numbers
	for i := 0; i < size && s.err == nil; i++ {
		t := s.next()
		if t.class != classWord {
			s.fail(t.unexpected("a number"))
		}
		s.fail(table.add(t.line, t.text))
	}
	s.fail(b.setTable(line, node, table))
}
