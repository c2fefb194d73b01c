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
	nodes, err := s.count("the number of variables", len(text))
	if err != nil {
		return err
	}
	for i := range nodes {
		states, err := s.count("a number of states", maxStates)
		if err == nil {
			err = b.declare(s.line, reasoner.Node{Name: strconv.Itoa(i), States: numbered(states)})
		}
		if err != nil {
			return err
		}
	}
	tables, err := s.count("the number of tables", nodes)
	if err != nil {
		return err
	}
	children, named := make([]int, tables), 0
	for i := range children {
		if children[i], err = readUAIScope(b, s); err != nil {
			return err
		}
		if strings.HasPrefix(s.rest, "   # ") { // how aGrUM notes a node's name
			named++
		}
	}
	if named == tables {
		if err := b.refuseAGrUM(s.line); err != nil {
			return err
		}
	}
	for _, node := range children {
		if err := readUAITable(b, s, node); err != nil {
			return err
		}
	}
	if t := s.next(); t.class != classEnd {
		return t.unexpected("the end of the file")
	}
	return nil
}

// numbered returns the names 0, 1, 2 and so on.
func numbered(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

func (s *scanner) count(what string, most int) (int, error) {
	t := s.next()
	n, err := strconv.Atoi(t.text)
	if err != nil || n < 1 {
		return 0, t.unexpected(what)
	}
	if n > most {
		return 0, t.unexpected(fmt.Sprintf("%s, at most %d,", what, most))
	}
	return n, nil
}

func readUAIScope(b *builder, s *scanner) (child int, err error) {
	size, err := s.count("the size of a scope", maxParents)
	if err != nil {
		return 0, err
	}
	names := make([]string, size)
	for i := range names {
		names[i] = s.name()
	}
	if s.err != nil {
		return 0, s.err
	}
	return b.link(s.line, names[size-1], names[:size-1])
}

func readUAITable(b *builder, s *scanner, node int) error {
	size, err := s.count("the size of a table", maxEntries)
	if err != nil {
		return err
	}
	line := s.line
	var table numbers
	for range size {
		t := s.next()
		if t.class != classWord {
			return t.unexpected("a number")
		}
		if err := table.add(t.line, t.text); err != nil {
			return err
		}
	}
	return b.setTable(line, node, table)
}
