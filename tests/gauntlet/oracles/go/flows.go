// Every place where the compiler needs one type to fit another, and the names that this ties together.

package main

import (
	"go/ast"
	"go/token"
	"go/types"
)

type flows struct {
	*types.Info
	ties ties
}

func (f flows) walk(files []*ast.File) {
	for _, file := range files {
		ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
			f.statement(node, parents)
			f.expression(node)
			return true
		})
	}
	for name, instance := range f.Instances {
		if generic, ok := f.Uses[name].Type().(interface{ TypeParams() *types.TypeParamList }); ok {
			for index := range generic.TypeParams().Len() {
				f.fit(instance.TypeArgs.At(index), generic.TypeParams().At(index).Constraint())
			}
		}
	}
}

func (f flows) statement(node ast.Node, parents []ast.Node) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for index, value := range f.values(node.Rhs) {
			f.fit(value, f.TypeOf(node.Lhs[index]))
		}
	case *ast.ValueSpec:
		for index, value := range f.values(node.Values) {
			f.fit(value, f.TypeOf(node.Names[index]))
		}
	case *ast.ReturnStmt:
		for index, value := range f.values(node.Results) {
			f.fit(value, f.enclosing(parents).Results().At(index).Type())
		}
	case *ast.SendStmt:
		f.fit(f.TypeOf(node.Value), element(f.TypeOf(node.Chan)))
	case *ast.RangeStmt:
		for index, variable := range []ast.Expr{node.Key, node.Value} {
			if variable != nil && node.Tok == token.ASSIGN {
				f.fit(yielded(f.TypeOf(node.X), index), f.TypeOf(variable))
			}
		}
	case *ast.CaseClause:
		for _, value := range node.List {
			f.compare(f.TypeOf(value), f.subject(parents[len(parents)-2]))
		}
	}
}

func (f flows) expression(node ast.Node) {
	switch node := node.(type) {
	case *ast.CallExpr:
		f.call(node)
	case *ast.CompositeLit:
		f.literal(node)
	case *ast.IndexExpr:
		f.fit(f.TypeOf(node.Index), key(f.TypeOf(node.X)))
	case *ast.BinaryExpr:
		f.compare(f.TypeOf(node.X), f.TypeOf(node.Y))
	case *ast.TypeAssertExpr:
		if node.Type != nil {
			f.compare(f.TypeOf(node.Type), f.TypeOf(node.X))
		}
	}
}

// call covers built-in functions too, since each use of one is given a signature.
func (f flows) call(call *ast.CallExpr) {
	if f.Types[call.Fun].IsType() {
		f.fit(f.TypeOf(call.Args[0]), f.TypeOf(call.Fun))
	} else if signature, ok := core(f.TypeOf(call.Fun)).(*types.Signature); ok {
		last := signature.Params().Len() - 1
		for index, value := range f.values(call.Args) {
			parameter := signature.Params().At(min(index, last)).Type()
			if index >= last && signature.Variadic() && !call.Ellipsis.IsValid() {
				parameter = element(parameter)
			}
			f.fit(value, parameter)
		}
	}
}

func (f flows) literal(literal *ast.CompositeLit) {
	whole := core(f.TypeOf(literal))
	if pointer, ok := whole.(*types.Pointer); ok {
		whole = core(pointer.Elem())
	}
	record, isRecord := whole.(*types.Struct)
	for index, value := range literal.Elts {
		pair, isKeyed := value.(*ast.KeyValueExpr)
		switch {
		case isRecord && isKeyed:
			f.fit(f.TypeOf(pair.Value), f.TypeOf(pair.Key))
		case isRecord:
			f.fit(f.TypeOf(value), record.Field(index).Type())
		case isKeyed:
			f.fit(f.TypeOf(pair.Key), key(whole))
			f.fit(f.TypeOf(pair.Value), element(whole))
		default:
			f.fit(f.TypeOf(value), element(whole))
		}
	}
}

// values spreads an expression that has several.
func (f flows) values(expressions []ast.Expr) (found []types.Type) {
	for _, expression := range expressions {
		if tuple, ok := f.TypeOf(expression).(*types.Tuple); ok {
			for variable := range tuple.Variables() {
				found = append(found, variable.Type())
			}
		} else {
			found = append(found, f.TypeOf(expression))
		}
	}
	return found
}

func (f flows) enclosing(parents []ast.Node) *types.Signature {
	switch function := parents[len(parents)-1].(type) {
	case *ast.FuncLit:
		return f.TypeOf(function).(*types.Signature)
	case *ast.FuncDecl:
		return f.TypeOf(function.Name).(*types.Signature)
	}
	return f.enclosing(parents[:len(parents)-1])
}

// subject is the type of what a switch compares its cases with.
func (f flows) subject(node ast.Node) types.Type {
	switch node := node.(type) {
	case *ast.SwitchStmt:
		return f.TypeOf(node.Tag)
	case *ast.TypeSwitchStmt:
		for part := range ast.Preorder(node.Assign) {
			if assertion, ok := part.(*ast.TypeAssertExpr); ok {
				return f.TypeOf(assertion.X)
			}
		}
	}
	return nil
}
