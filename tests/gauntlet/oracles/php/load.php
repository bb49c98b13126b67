<?php

// Prints what goes wrong when PHP autoloads the class of each of the files that it is given.
// That shows a class in the wrong file, a missing ancestor and an abstract method that is left over.

declare(strict_types=1);

require __DIR__ . '/autoload.php';

error_reporting(0);
class_exists(PHPUnit\Framework\TestCase::class);
foreach (array_slice($argv, 1) as $path) {
    $text = file_get_contents($path);
    if (!preg_match('/^namespace ([\w\\\\]+);.*?^(?:\w+ )*?(?:class|interface|trait|enum) (\w+)/ms', $text, $found)) {
        continue;
    }
    // An error in a declaration ends the process.
    if (pcntl_fork() === 0) {
        register_shutdown_function(function () use ($path): void {
            $error = error_get_last();
            if ($error && $error['type'] & (E_ERROR | E_COMPILE_ERROR | E_PARSE)) {
                echo "$path: ", preg_replace('/ in \/.*/s', '', $error['message']), "\n";
            }
        });
        $class = "$found[1]\\$found[2]";
        if (!class_exists($class) && !interface_exists($class, false) && !trait_exists($class, false)) {
            echo "$path: $class cannot be autoloaded\n";
        }
        exit;
    }
    pcntl_wait($status);
}
