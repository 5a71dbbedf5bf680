<?php
define('DB_HOST', 'localhost:' . getenv('SITE_DATABASE'));
define('DB_NAME', 'site');
define('DB_USER', 'anyone');
define('DB_PASSWORD', '');
define('WP_HOME', 'http://' . getenv('SITE_HOST'));
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';

// Hooks that are set before WordPress loads: no mail, no requests, and one page with a noindex.
$hook = fn($function) => [10 => [['function' => $function, 'accepted_args' => 1]]];
$wp_filter = [
    'pre_wp_mail' => $hook(fn() => true),
    'pre_http_request' => $hook(fn() => new WP_Error('offline')),
    'wp_robots' => $hook(fn($rules) => $rules + (is_page('courses') ? ['noindex' => true] : [])),
];
defined('ABSPATH') or define('ABSPATH', __DIR__ . '/');
require ABSPATH . 'wp-settings.php';
