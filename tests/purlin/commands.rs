//! The graph commands, as a script and as a person meet them.

mod bad_input;
mod cache;
mod changes;
mod doctor;
mod files;
mod git;
mod helix;
mod languages;
mod questions;
mod rename;
mod tasks;

use serde_json::Value;

use crate::sandbox::Sandbox;

const STORE: &str = "\
package shop

type Store interface {
	// Save keeps an item.
	Save(item string)
}

type Disk struct{}

func (Disk) Save(item string) {}

func (Disk) Load() {}

type Draft struct{}

func (Draft) Save() {}
";

const CART: &str = "\
package shop

// Checkout calls Save once.
func Checkout(store Store) { store.Save(\"é\"); Draft{}.Save() }

func Buy() { Checkout(Disk{}) }

func Serve() { Buy() }
";

const CART_TEST: &str = "\
package shop

import \"testing\"

func TestBuy(t *testing.T) { Buy() }
";

/// Calls `Save` on a value whose type is declared nowhere.
const DOUBTFUL: &str = "package shop\n\nfunc Mystery() { undeclared().Save(\"x\") }\n";

fn shop() -> Sandbox {
    Sandbox::new(&[
        ("go.mod", "module example.com/shop\n\ngo 1.22\n"),
        ("store.go", STORE),
        ("cart.go", CART),
        ("cart_test.go", CART_TEST),
    ])
}

/// One string field of each element of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|element| element[field].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
