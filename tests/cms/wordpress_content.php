<?php
// A gardening blog. Its faults: a noindex and a 404 in the menu, a post published twice, an orphan.
[, $root, $step] = $argv;
$_SERVER['HTTP_HOST'] = getenv('SITE_HOST');
define('WP_INSTALLING', $step == 'install');
require "$root/wp-load.php";
require "$root/wp-admin/includes/upgrade.php";
if ($step == 'install') {
    wp_install('Allotment Diary', 'keeper', 'keeper@example.test', true);
    update_option('permalink_structure', '/blog/%postname%/');
    update_option('show_avatars', 0);
    exit;
}

function prose(int $seed, int $paragraphs): string {
    mt_srand($seed);
    $words = explode(' ', 'sow thin water mulch prune weed rake dig lift store bean leek kale pear plum'
        . ' frost shade clay seed root bed path shed cane net early late dry damp warm cold deep');
    $sentence = fn() => ucfirst(implode(' ', array_map(fn($k) => $words[$k], array_rand($words, 9)))) . '.';
    $paragraph = fn() => '<p>' . implode(' ', array_map($sentence, range(1, 6))) . '</p>';
    return implode(array_map($paragraph, range(1, $paragraphs)));
}

function publish(string $type, string $title, string $content): int {
    return wp_insert_post(['post_type' => $type, 'post_title' => $title, 'post_content' => $content,
        'post_status' => 'publish', 'post_author' => 1, 'comment_status' => $type == 'post' ? 'open' : 'closed']);
}

foreach (range(1, 14) as $week) {
    $post = publish('post', "What to do on the allotment in week $week", prose($week == 14 ? 13 : $week, 5));
    foreach (range(1, $week == 14 ? 1 : 5) as $n) {
        wp_insert_comment(['comment_post_ID' => $post, 'comment_author' => "Visitor $n",
            'comment_content' => strip_tags(prose(100 * $week + $n, 1))]);
    }
}
publish('page', 'Seed swap', prose(50, 5));
$menu = wp_create_nav_menu('Top');
$items = [
    'Courses' => get_permalink(publish('page', 'Courses', prose(51, 5))),
    'Visit' => get_permalink(publish('page', 'Visit', prose(52, 5))),
    'Shop' => home_url('/shop/'),
];
foreach ($items as $label => $address) {
    $item = ['menu-item-title' => $label, 'menu-item-url' => $address, 'menu-item-status' => 'publish'];
    wp_update_nav_menu_item($menu, 0, $item);
}
set_theme_mod('nav_menu_locations', ['primary' => $menu]);
flush_rewrite_rules(false);
