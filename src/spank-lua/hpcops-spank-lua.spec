# The plugin loads only in the Slurm that it was compiled for, so it takes that Slurm's version and release:
#   rpmbuild -bb --define "slurm_version 24.11.5" --define "slurm_release 1" --define "_sourcedir $PWD" *.spec
# slurm_release is without the dist tag. With --define "slurm_include FOLDER", the headers are those in
# FOLDER/slurm, and slurm-devel need not be installed.
Name:           hpcops-spank-lua
Version:        %{slurm_version}
Release:        %{slurm_release}%{?dist}
Summary:        Slurm SPANK plugin that runs Lua scripts
License:        GPL-3.0-or-later
BuildRequires:  gcc make pkgconfig(lua)
%if %{undefined slurm_include}
BuildRequires:  slurm-devel = %{version}-%{release}
%endif
Requires:       slurm%{?_isa} = %{version}-%{release}

%description
Runs SPANK hooks that are written in Lua. It does nothing until a line in
plugstack.conf names it; see spank-lua(8).

%prep
%setup -q -c -T
cp %{_sourcedir}/*.[ch8] %{_sourcedir}/Makefile %{_sourcedir}/demo.lua .

%build
make CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}" CPPFLAGS="%{?slurm_include:-I%{slurm_include}}"

%install
make install DESTDIR=%{buildroot} PLUGINDIR=%{_libdir}/slurm MANDIR=%{_mandir} DATADIR=%{_datadir}

%files
%{_libdir}/slurm/lua.so
%{_mandir}/man8/spank-lua.8*
%{_datadir}/%{name}
