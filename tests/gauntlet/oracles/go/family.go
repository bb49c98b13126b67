// The project's declarations, and the tokens that must change with each.

package main

import (
	"go/token"
	"go/types"
	"log"
	"maps"
	"regexp"
	"slices"
)

// ties joins the declarations that must keep one name.
type ties map[token.Pos][]token.Pos

// errorMethod stands for the Error method of the predeclared error type, which has no position.
const errorMethod token.Pos = -1

func declared(object types.Object) token.Pos {
	if _, isMethod := object.(*types.Func); isMethod && !object.Pos().IsValid() {
		return errorMethod
	}
	return object.Pos()
}

func (t ties) tie(a, b types.Object) {
	from, to := declared(a), declared(b)
	if from != to && from.IsValid() && to.IsValid() && !slices.Contains(t[from], to) {
		t[from], t[to] = append(t[from], to), append(t[to], from)
	}
}

// reach follows the ties of every declaration that it may pass through.
func (t ties) reach(start token.Pos, passes func(token.Pos) bool) map[token.Pos]bool {
	reached := map[token.Pos]bool{start: true}
	for queue := []token.Pos{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range t[queue[0]] {
			if !reached[next] && passes(next) {
				queue = append(queue, next)
			}
			reached[next] = true
		}
	}
	return reached
}

type declaration struct {
	location
	Name string `json:"name"`
	Kind string `json:"kind"`
}

type survey struct {
	Files        []string      `json:"files"`
	Declarations []declaration `json:"declarations"`
}

func (p *program) survey() survey {
	found := survey{Files: slices.Sorted(maps.Keys(p.sources))}
	for _, position := range slices.Sorted(maps.Keys(p.declarations)) {
		object := p.declarations[position]
		if kind := kindOf(object); kind != "" && object.Name() != "_" && !p.isPinned(position) {
			at, _ := p.locate(position)
			found.Declarations = append(found.Declarations, declaration{at, object.Name(), kind})
		}
	}
	return found
}

// isPinned says whether a rename would break an outside package that the project's tests import.
// That happens only because a project here may be one piece of the standard library.
func (p *program) isPinned(position token.Pos) bool {
	for member := range p.ties.reach(position, p.isOurs) {
		if p.pinned[member] {
			return true
		}
	}
	return false
}

// kindOf is empty for what is not sampled.
func kindOf(object types.Object) string {
	switch object := object.(type) {
	case *types.TypeName:
		return "type"
	case *types.Func:
		if object.Signature().Recv() != nil {
			return "method"
		}
		return "function"
	case *types.Var:
		switch object.Kind() {
		case types.FieldVar:
			return "field"
		case types.ParamVar, types.RecvVar, types.ResultVar:
			return "parameter"
		}
	}
	return ""
}

type tokenApart struct {
	location
	Rule string `json:"rule"`
}

type family struct {
	Tokens  []location   `json:"tokens"`
	Apart   []tokenApart `json:"apart,omitempty"`
	Refusal string       `json:"refusal,omitempty"`
}

func (p *program) family(at location) family {
	target := p.declarationAt(at)
	members := p.ties.reach(target.Pos(), p.isOurs)
	relatives := p.ties.reach(target.Pos(), func(token.Pos) bool { return true })
	found := family{Apart: p.inComments(target.Name()), Refusal: p.refusal(target, members)}
	for position, meaning := range p.meanings {
		if !relatives[meaning] {
			continue
		}
		if at, _ := p.locate(position); members[meaning] {
			found.Tokens = append(found.Tokens, at)
		} else {
			found.Apart = append(found.Apart, tokenApart{at, "tied only through an outside declaration"})
		}
	}
	return found
}

func (p *program) isOurs(position token.Pos) bool {
	_, isOurs := p.locate(position)
	return isOurs
}

func (p *program) declarationAt(wanted location) types.Object {
	file := p.sources[wanted.Path].syntax
	for position, object := range p.declarations {
		if file != nil && file.FileStart <= position && position < file.FileEnd {
			if at, _ := p.locate(position); at == wanted {
				return object
			}
		}
	}
	log.Fatalf("nothing is declared at %v", wanted)
	return nil
}

func (p *program) refusal(target types.Object, members map[token.Pos]bool) string {
	name := target.Name()
	if kindOf(target) == "function" && (name == "init" || name == "main" && target.Pkg().Name() == "main") {
		return "the program starts by calling " + name
	}
	for member := range members {
		if !p.isOurs(member) {
			return "a declaration outside the project would have to be renamed too"
		}
	}
	return ""
}

func (p *program) inComments(name string) (found []tokenApart) {
	word := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	for _, file := range p.sources {
		for _, group := range file.syntax.Comments {
			text := file.text[group.Pos()-file.syntax.FileStart : group.End()-file.syntax.FileStart]
			for _, match := range word.FindAllIndex(text, -1) {
				at, _ := p.locate(group.Pos() + token.Pos(match[0]))
				found = append(found, tokenApart{at, "in a comment"})
			}
		}
	}
	return found
}
