// Type-checking the project, its tests and all that they import, from source.

package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

// A program knows each declaration by its position. A file is parsed once, so the position is the same
// in a package and in its test variants, and in every instance of a generic type.
type program struct {
	root      string
	positions *token.FileSet
	parsed    map[string]*ast.File
	// The project's files, by their paths from the root.
	sources      map[string]source
	declarations map[token.Pos]types.Object
	// The declaration that each of the project's identifiers means.
	meanings map[token.Pos]token.Pos
	ties     ties
	// The project's packages, and the outside ones that import them in turn.
	dependents map[string]bool
	// What those outside packages declare, and what they use of the project.
	pinned map[token.Pos]bool
}

type source struct {
	syntax *ast.File
	text   []byte
}

// A listedPackage is what go list prints.
type listedPackage struct {
	ImportPath, Dir  string
	GoFiles, Imports []string
	ImportMap        map[string]string
}

type importerFunc func(path string) (*types.Package, error)

func (find importerFunc) Import(path string) (*types.Package, error) { return find(path) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func load() *program {
	p := &program{
		root:         must(os.Getwd()),
		positions:    token.NewFileSet(),
		parsed:       map[string]*ast.File{},
		sources:      map[string]source{},
		declarations: map[token.Pos]types.Object{},
		meanings:     map[token.Pos]token.Pos{},
		ties:         ties{},
		dependents:   map[string]bool{},
		pinned:       map[token.Pos]bool{},
	}
	list := exec.Command("go", "list", "-e", "-deps", "-test", "-json=ImportPath,Dir,GoFiles,Imports,ImportMap", "./...")
	list.Stderr = os.Stderr
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	// A package is listed after those that it imports.
	for listing := json.NewDecoder(bytes.NewReader(must(list.Output()))); listing.More(); {
		var listed listedPackage
		if err := listing.Decode(&listed); err != nil {
			log.Fatal(err)
		}
		isGenerated := strings.HasSuffix(listed.ImportPath, ".test")
		if !isGenerated && listed.ImportPath != "unsafe" && len(listed.GoFiles) > 0 {
			checked[listed.ImportPath] = p.check(listed, checked)
		}
	}
	return p
}

func (p *program) check(listed listedPackage, checked map[string]*types.Package) *types.Package {
	_, isOurs := p.relative(listed.Dir)
	isDependent := isOurs || slices.ContainsFunc(listed.Imports, func(path string) bool { return p.dependents[path] })
	p.dependents[listed.ImportPath] = isDependent
	var files []*ast.File
	for _, name := range listed.GoFiles {
		files = append(files, p.parse(filepath.Join(listed.Dir, name)))
	}
	config := types.Config{
		IgnoreFuncBodies: !isDependent,
		Sizes:            types.SizesFor("gc", runtime.GOARCH),
		Importer: importerFunc(func(path string) (*types.Package, error) {
			if mapped, ok := listed.ImportMap[path]; ok {
				path = mapped
			}
			if checked[path] == nil {
				return nil, os.ErrNotExist
			}
			return checked[path], nil
		}),
	}
	info := &types.Info{
		Types:     map[ast.Expr]types.TypeAndValue{},
		Defs:      map[*ast.Ident]types.Object{},
		Uses:      map[*ast.Ident]types.Object{},
		Instances: map[*ast.Ident]types.Instance{},
	}
	path, _, _ := strings.Cut(listed.ImportPath, " ")
	// Code that does not type-check has no truth to offer.
	result := must(config.Check(path, p.positions, files, info))
	if isOurs {
		p.record(info)
	} else if isDependent {
		p.pin(info)
	}
	if isDependent {
		flows{info, p.ties}.walk(files)
	}
	return result
}

func (p *program) record(info *types.Info) {
	for name, object := range info.Uses {
		p.meanings[name.Pos()] = declared(object)
	}
	for name, object := range info.Defs {
		if object == nil {
			continue
		}
		p.meanings[name.Pos()] = declared(object)
		if used := info.Uses[name]; used != nil && used.Pos() != object.Pos() {
			// An embedded field takes the name of its type.
			p.ties.tie(object, used)
		} else {
			p.declarations[name.Pos()] = object
		}
	}
}

func (p *program) pin(info *types.Info) {
	for name := range info.Defs {
		p.pinned[name.Pos()] = true
	}
	for _, object := range info.Uses {
		if p.isOurs(object.Pos()) {
			p.pinned[object.Pos()] = true
		}
	}
}

func (p *program) parse(path string) *ast.File {
	if p.parsed[path] == nil {
		text := must(os.ReadFile(path))
		const mode = parser.ParseComments | parser.SkipObjectResolution
		p.parsed[path] = must(parser.ParseFile(p.positions, path, text, mode))
		if relative, isOurs := p.relative(path); isOurs {
			p.sources[relative] = source{p.parsed[path], text}
		}
	}
	return p.parsed[path]
}

func (p *program) relative(path string) (relative string, isOurs bool) {
	relative, err := filepath.Rel(p.root, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// locate ignores //line directives.
func (p *program) locate(position token.Pos) (at location, isOurs bool) {
	found := p.positions.PositionFor(position, false)
	path, isOurs := p.relative(found.Filename)
	if !isOurs {
		return location{}, false
	}
	before := p.sources[path].text[found.Offset-found.Column+1 : found.Offset]
	return location{path, found.Line, utf8.RuneCount(before) + 1}, true
}
