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
func readUAI(b *builder, text string) {
	s := newScanner(text, uaiSyntax)
	if t := s.next(); t.is("MARKOV") {
		panic(errorAt(t.line, "this is a Markov network; only BAYES is supported"))
	} else if !t.is("BAYES") {
		panic(t.unexpected(`"BAYES"`))
	}
	nodes := s.count("the number of variables", len(text))
	for i := range nodes {
		states := numbered(s.count("a number of states", maxStates))
		b.declare(s.line, reasoner.Node{Name: strconv.Itoa(i), States: states})
	}
	tables := s.count("the number of tables", nodes)
	children, named := make([]int, tables), 0
	for i := range children {
		children[i] = readUAIScope(b, s)
		if strings.HasPrefix(s.rest, "   # ") { // how aGrUM notes a node's name
			named++
		}
	}
	if named == tables {
		b.refuseAGrUM(s.line)
	}
	for _, node := range children {
		readUAITable(b, s, node)
	}
	if t := s.next(); t.class != classEnd {
		panic(t.unexpected("the end of the file"))
	}
}

// numbered returns the names 0, 1, 2 and so on.
func numbered(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return names
}

func (s *scanner) count(what string, most int) int {
	t := s.next()
	n, err := strconv.Atoi(t.text)
	if err != nil || n < 1 {
		panic(t.unexpected(what))
	}
	if n > most {
		panic(t.unexpected(fmt.Sprintf("%s, at most %d,", what, most)))
	}
	return n
}

func readUAIScope(b *builder, s *scanner) (child int) {
	names := make([]string, s.count("the size of a scope", maxParents))
	for i := range names {
		names[i] = s.name()
	}
	return b.link(s.line, names[len(names)-1], names[:len(names)-1])
}

func readUAITable(b *builder, s *scanner, node int) {
	size := s.count("the size of a table", maxEntries)
	line := s.line
	var table numbers
	for range size {
		t := s.next()
		if t.class != classWord {
			panic(t.unexpected("a number"))
		}
		table.add(t.line, t.text)
	}
	b.setTable(line, node, table)
}
