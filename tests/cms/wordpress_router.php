<?php
// As a web server does: a file if there is one, and WordPress for any other address.
$root = $_SERVER['DOCUMENT_ROOT'];
if (is_file($root . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH))) return false;
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);
require "$root/index.php";
