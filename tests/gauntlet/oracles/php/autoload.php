<?php

// Loads classes by the PSR-4 rules of the project in the working directory, and of its installed packages.

declare(strict_types=1);

/** @return list<array{string, string}> Each prefix of a namespace, with a folder for it. */
function psr4Rules(array $section, string $home): array
{
    $rules = [];
    foreach ($section['psr-4'] ?? [] as $prefix => $folders) {
        foreach ((array) $folders as $folder) {
            $rules[] = [$prefix, "$home/$folder"];
        }
    }
    return $rules;
}

$package = json_decode(file_get_contents('composer.json'), true);
$rules = [...psr4Rules($package['autoload'], '.'), ...psr4Rules($package['autoload-dev'] ?? [], '.')];
foreach (json_decode(file_get_contents('vendor/composer/installed.json'), true)['packages'] as $package) {
    array_push($rules, ...psr4Rules($package['autoload'], "vendor/{$package['name']}"));
}
spl_autoload_register(function (string $class) use ($rules): void {
    foreach ($rules as [$prefix, $folder]) {
        $path = $folder . '/' . strtr(substr($class, strlen($prefix)), '\\', '/') . '.php';
        if (str_starts_with($class, $prefix) && is_file($path)) {
            require_once $path;
            return;
        }
    }
});
require_once 'PHPUnit/Autoload.php';
