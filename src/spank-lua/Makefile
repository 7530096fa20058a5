# LUA is pkg-config's name for the Lua that the installed Slurm links, such as lua5.1 on Debian.
# Headers of a Slurm that is not installed go in CPPFLAGS.
LUA ?= lua
CFLAGS ?= -O2 -g -fstack-protector-strong -D_FORTIFY_SOURCE=2
PREFIX ?= /usr
PLUGINDIR ?= $(PREFIX)/lib64/slurm
MANDIR ?= $(PREFIX)/share/man
DATADIR ?= $(PREFIX)/share

SOURCES := plugin.c script.c handle.c items.c options.c log.c

.PHONY: install clean

# Not linked with libslurm: the program that loads the plugin supplies Slurm's symbols.
lua.so: $(SOURCES) spank-lua.h
	$(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -fPIC -shared $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
		-o $@ $(SOURCES) $$(pkg-config --cflags --libs $(LUA)) -ldl

install: lua.so
	install -D -m 0755 lua.so $(DESTDIR)$(PLUGINDIR)/lua.so
	install -D -m 0644 spank-lua.8 $(DESTDIR)$(MANDIR)/man8/spank-lua.8
	install -D -m 0644 demo.lua $(DESTDIR)$(DATADIR)/hpcops-spank-lua/demo.lua

clean:
	rm -f lua.so
