// What two types must have in common for a value of one to serve as the other.

package main

import "go/types"

// fit ties the names that let a value be assigned or converted. Either type may be nil.
func (f flows) fit(from, to types.Type) {
	if from == nil || to == nil || from == to {
		return
	}
	if wanted, ok := to.Underlying().(*types.Interface); ok {
		for method := range wanted.Methods() {
			found, _, _ := types.LookupFieldOrMethod(from, false, method.Pkg(), method.Name())
			if found, ok := found.(*types.Func); ok {
				f.ties.tie(found, method)
				f.match(found.Type(), method.Type())
			}
		}
		return
	}
	from, to = from.Underlying(), to.Underlying()
	_, fromPointer := from.(*types.Pointer)
	if _, toPointer := to.(*types.Pointer); fromPointer && toPointer {
		from, to = element(from).Underlying(), element(to).Underlying()
	}
	if types.IdenticalIgnoreTags(from, to) || types.AssignableTo(from, to) {
		f.match(from, to)
	}
}

// compare fits whichever side can be assigned to the other, as an assertion or == may need.
func (f flows) compare(a, b types.Type) {
	switch {
	case a == nil || b == nil:
	case types.AssignableTo(a, b):
		f.fit(a, b)
	case types.AssignableTo(b, a):
		f.fit(b, a)
	}
}

// match ties the members of two types that are identical, though written out separately.
func (f flows) match(a, b types.Type) {
	a, b = types.Unalias(a), types.Unalias(b)
	if a == b {
		return
	}
	switch a := a.(type) {
	case *types.Struct:
		if b, ok := b.(*types.Struct); ok {
			for index := range a.NumFields() {
				f.ties.tie(a.Field(index), b.Field(index))
				f.match(a.Field(index).Type(), b.Field(index).Type())
			}
		}
	case *types.Interface:
		if b, ok := b.(*types.Interface); ok {
			for index := range a.NumMethods() {
				f.ties.tie(a.Method(index), b.Method(index))
			}
		}
	case *types.Signature:
		if b, ok := b.(*types.Signature); ok {
			for index := range a.Params().Len() {
				f.match(a.Params().At(index).Type(), b.Params().At(index).Type())
			}
			for index := range a.Results().Len() {
				f.match(a.Results().At(index).Type(), b.Results().At(index).Type())
			}
		}
	case *types.Pointer, *types.Slice, *types.Array, *types.Chan, *types.Map:
		f.match(key(a), key(b))
		f.match(element(a), element(b))
	}
}

// core is the underlying type, seen through a type parameter such as S ~[]E.
func core(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case nil:
		return nil
	case *types.TypeParam:
		for embedded := range t.Underlying().(*types.Interface).EmbeddedTypes() {
			if union, ok := embedded.(*types.Union); ok {
				embedded = union.Term(0).Type()
			}
			return embedded.Underlying()
		}
	}
	return t.Underlying()
}

func element(container types.Type) types.Type {
	if container, ok := core(container).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

func key(container types.Type) types.Type {
	if container, ok := core(container).(*types.Map); ok {
		return container.Key()
	}
	return nil
}

// yielded is the type of the first or second variable of a range loop.
func yielded(ranged types.Type, index int) types.Type {
	switch ranged := core(ranged).(type) {
	case *types.Signature:
		return core(ranged.Params().At(0).Type()).(*types.Signature).Params().At(index).Type()
	case *types.Chan:
		return ranged.Elem()
	case *types.Pointer:
		return yielded(ranged.Elem(), index)
	}
	if index == 0 {
		return key(ranged)
	}
	return element(ranged)
}
