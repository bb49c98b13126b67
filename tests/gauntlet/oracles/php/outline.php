<?php

// Prints as JSON what the given files declare, by PHP-Parser, and the members that their classes inherit from
// outside them, by reflection. A name's place is its offset in bytes, after any `$`.

declare(strict_types=1);

use PhpParser\{Lexer, Node, NodeFinder, NodeTraverser, NodeVisitor, ParserFactory};
use PhpParser\Node\Stmt;

require __DIR__ . '/autoload.php';
require_once 'PhpParser/autoload.php';

function named(Node $token, string $kind, bool $isPrivate = false): array
{
    $hasSigil = $token instanceof Node\VarLikeIdentifier || $token instanceof Node\Expr\Variable;
    $offset = $token->getStartFilePos() + (int) $hasSigil;
    return ['name' => $token->name, 'offset' => $offset, 'kind' => $kind, 'private' => $isPrivate];
}

function routine(Stmt\ClassMethod|Stmt\Function_ $node, string $kind, bool $isPrivate = false): array
{
    $parameters = array_map(fn (Node\Param $it) => named($it->var, 'parameter'), $node->params);
    return named($node->name, $kind, $isPrivate) + ['parameters' => $parameters];
}

function members(Stmt\ClassLike $class): Generator
{
    foreach ($class->stmts as $node) {
        if ($node instanceof Stmt\ClassMethod) {
            yield routine($node, 'method', $node->isPrivate());
            foreach (array_filter($node->params, fn (Node\Param $it) => $it->flags !== 0) as $promoted) {
                yield named($promoted->var, 'field', (bool) ($promoted->flags & Stmt\Class_::MODIFIER_PRIVATE));
            }
        } elseif ($node instanceof Stmt\Property || $node instanceof Stmt\ClassConst) {
            foreach ($node->props ?? $node->consts as $it) {
                yield named($it->name, isset($node->props) ? 'field' : 'constant', $node->isPrivate());
            }
        } elseif ($node instanceof Stmt\EnumCase) {
            yield named($node->name, 'constant');
        }
    }
}

/** @return list<string> */
function supertypes(Stmt\ClassLike $class): array
{
    $extended = $class->extends ?? [];
    $names = [...(is_array($extended) ? $extended : [$extended]), ...$class->implements ?? []];
    foreach ($class->getTraitUses() as $use) {
        array_push($names, ...$use->traits);
    }
    return array_map(fn (Node\Name $it) => $it->toString(), $names);
}

/** @return list<array{string, string}> The kind and name of all that a subclass inherits. */
function inheritedFrom(string $name): array
{
    try {
        $class = new ReflectionClass($name);
    } catch (Throwable) {
        return [];
    }
    $all = [
        'method' => $class->getMethods(),
        'field' => $class->getProperties(),
        'constant' => $class->getReflectionConstants(),
    ];
    $inherited = [];
    foreach ($all as $kind => $members) {
        foreach (array_filter($members, fn ($it) => !$it->isPrivate()) as $member) {
            $inherited[] = [$kind, $member->name];
        }
    }
    return $inherited;
}

$lexer = new Lexer\Emulative(['usedAttributes' => ['startFilePos', 'startLine']]);
$parser = (new ParserFactory())->create(ParserFactory::PREFER_PHP7, $lexer);
$resolver = new NodeTraverser();
$resolver->addVisitor(new NodeVisitor\NameResolver());
$outline = ['files' => [], 'classes' => [], 'functions' => [], 'outside' => []];
foreach (array_slice($argv, 1) as $path) {
    try {
        $tree = $resolver->traverse($parser->parse(file_get_contents($path)));
    } catch (PhpParser\Error) {
        continue;
    }
    $outline['files'][] = $path;
    foreach ((new NodeFinder())->findInstanceOf($tree, Stmt\Function_::class) as $function) {
        $outline['functions'][] = ['path' => $path] + routine($function, 'function');
    }
    foreach ((new NodeFinder())->findInstanceOf($tree, Stmt\ClassLike::class) as $class) {
        $outline['classes'][] = [
            'path' => $path,
            'token' => $class->name ? named($class->name, 'type') : null,
            'name' => $class->name ? $class->namespacedName->toString() : '',
            'trait' => $class instanceof Stmt\Trait_,
            'supertypes' => supertypes($class),
            'members' => iterator_to_array(members($class), false),
        ];
    }
}
$supertypes = array_merge(...array_column($outline['classes'], 'supertypes'));
foreach (array_unique(array_diff($supertypes, array_column($outline['classes'], 'name'))) as $name) {
    $outline['outside'][] = ['name' => $name, 'members' => inheritedFrom($name)];
}
echo json_encode($outline, JSON_THROW_ON_ERROR);
