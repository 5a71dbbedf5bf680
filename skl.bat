@echo off
rem Super Spider from a checkout. The first run makes .venv and installs the dependencies there.
setlocal
set "python=py -3"
%python% -c "import sys; sys.exit(sys.version_info < (3, 11))" 2>nul && goto run
set "python=python"
%python% -c "import sys; sys.exit(sys.version_info < (3, 11))" 2>nul && goto run
echo Super Spider needs Python 3.11 or newer, and found none on PATH. 1>&2
exit /b 2
:run
if not defined SKL_MODULE set "SKL_MODULE=superspider"
%python% "%~dp0scripts\launch.py" %SKL_MODULE% %*
exit /b %errorlevel%
