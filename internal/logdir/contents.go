package logdir

import "path/filepath"

// Companions returns the files beside the replica's segments and leftovers, and
// those of its broker that are consulted. Where segments were named one by one,
// it leaves out the rest of their directory.
func (r *Replica) Companions() (files []*File) {
	if r.loose {
		return nil
	}
	add := func(dir, name string) {
		if file, err := r.tree.file(filepath.Join(dir, name)); err == nil {
			files = append(files, file)
		}
	}
	for _, name := range []string{propertiesFile, highWatermarkFile, logStartFile, cleanerFile} {
		add(r.Broker.Dir, name)
	}
	for _, e := range r.entries {
		if !e.isDir && isCompanion(e.name) && (r.whole || isKeptBeside(e.name)) {
			add(r.Dir, e.name)
		}
	}
	return files
}
