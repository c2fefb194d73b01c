package netfile

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

const maxXMLDepth = 64

// element is an XML element. Its name is in lower case.
type element struct {
	name       string
	attributes []xml.Attr
	content    []byte
	children   []*element
	line       int
}

// readXML reads XMLBIF or XDSL, as the root element says.
func readXML(b *builder, text string) error {
	root, err := parseXML(text)
	if err != nil {
		return err
	}
	switch root.name {
	case "bif":
		return readXMLBIF(b, root)
	case "smile":
		return readXDSL(b, root)
	}
	return errorAt(root.line, "the root element is <%s>, not XMLBIF's <BIF> or GeNIe's <smile>", root.name)
}

func parseXML(text string) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = decodeCharset
	document := &element{}
	open := []*element{document}
	for {
		t, err := decoder.Token()
		line, _ := decoder.InputPos()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, errorAt(syntax.Line, "bad XML: %s", syntax.Msg)
		}
		switch {
		case errors.Is(err, io.EOF) && len(document.children) == 1:
			return document.children[0], nil
		case errors.Is(err, io.EOF):
			return nil, fmt.Errorf("bad XML: %d root elements", len(document.children))
		case err != nil:
			return nil, &Error{Line: line, Err: err}
		case len(open) > maxXMLDepth:
			return nil, errorAt(line, "elements are nested more than %d deep", maxXMLDepth)
		}
		current := open[len(open)-1]
		switch t := t.(type) {
		case xml.StartElement:
			child := &element{name: strings.ToLower(t.Name.Local), attributes: t.Attr, line: line}
			current.children, open = append(current.children, child), append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			current.content = append(current.content, t...)
		}
	}
}

// decodeCharset honours the encodings that these tools declare.
func decodeCharset(name string, r io.Reader) (io.Reader, error) {
	switch strings.ToLower(name) {
	case "iso-8859-1", "latin1", "windows-1252":
		return charmap.Windows1252.NewDecoder().Reader(r), nil
	case "us-ascii", "utf8", "utf-16": // the last was decoded by its byte-order mark
		return r, nil
	}
	return nil, errors.New("save the file as UTF-8")
}

func (e *element) attribute(name string) string {
	for _, a := range e.attributes {
		if strings.EqualFold(a.Name.Local, name) {
			return a.Value
		}
	}
	return ""
}

// all returns the children of the given name.
func (e *element) all(name string) (found []*element) {
	for _, child := range e.children {
		if child.name == name {
			found = append(found, child)
		}
	}
	return found
}

// child returns the first child of the given name, or else an empty element.
func (e *element) child(name string) *element {
	for _, child := range e.children {
		if child.name == name {
			return child
		}
	}
	return &element{line: e.line}
}

func (e *element) text() string { return strings.TrimSpace(string(e.content)) }

func (e *element) texts(name string) (texts []string) {
	for _, child := range e.all(name) {
		texts = append(texts, child.text())
	}
	return texts
}

func (e *element) numbers() (list numbers, err error) {
	at := e.line
	for line := range strings.Lines(string(e.content)) {
		for word := range strings.FieldsSeq(line) {
			if err := list.add(at, word); err != nil {
				return list, err
			}
		}
		at++
	}
	return list, nil
}

// setTableFrom gives a node the point table that an element lists.
func (b *builder) setTableFrom(e *element, node int) error {
	table, err := e.numbers()
	if err != nil {
		return err
	}
	return b.setTable(e.line, node, table)
}
