hipcheck_program(inlined_upload SOURCES inlined_upload.hip OPTIONS -O2 -fomit-frame-pointer)
hipcheck_program(inlined_upload_without_lines SOURCES inlined_upload.hip OPTIONS -O2 -g0)
