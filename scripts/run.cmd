@echo off
where /q py && (set "PYTHON=py -3") || (set "PYTHON=python")
%PYTHON% "%~dp0environment.py" run %*
