/* clang-format off */
/* The library calls that touch the program's memory. `library_calls.c` makes a hook of each entry, and
 * `runtime/instrumentation/` puts it beside each call of a symbol that its pattern matches.
 *
 *   BEFORE(name, pattern, what it is about to do)      AFTER(name, pattern, what it did)
 *
 * Integer and pointer arguments are a to f, and `result` is what came back.
 */
BEFORE(push, "acc_emulate_push", reads(a, 8 * b))

/* The C library */
BEFORE(memcpy, "mem(p?cpy|move)|__mem(cpy|move)_chk", copies(a, b, c))
BEFORE(bcopy, "bcopy", copies(b, a, c))
BEFORE(memset, "memset|__memset_chk|strncpy", writes(a, c))
BEFORE(bzero, "(explicit_)?bzero", writes(a, b))
BEFORE(memcmp, "memcmp|bcmp", reads(a, c); reads(b, c))
BEFORE(qsort, "qsort(_r)?", reads(a, b * c); writes(a, b * c))
BEFORE(first_text, "strlen|f?puts|strdup|strrchr|strstr|str(case)?cmp|strc?spn|strpbrk|strtok(_r)?|ato(f|i|ll?)|fopen(64)?"
                   "|(__isoc\d\d_)?(strto[a-z]+|sscanf)",
       reads(a, text_size(a)))
BEFORE(second_text, "str(case)?cmp|strstr|strcat|strc?spn|strpbrk", reads(b, text_size(b)))
BEFORE(short_texts, "strn(case)?cmp", reads(a, text_within(a, c)); reads(b, text_within(b, c)))
BEFORE(short_text, "strn(len|dup)", reads(a, text_within(a, b)))
BEFORE(short_source, "st[rp]ncpy|strncat", reads(b, text_within(b, c)))
AFTER(memchr, "memchr", reads(a, result ? result - a + 1 : c))
AFTER(strchr, "strchr", reads(a, result ? result - a + 1 : text_size(a)))
BEFORE(strcpy, "st[rp]cpy", copies(a, b, text_size(b)))
AFTER(made_text, "strn?cat|v?sprintf", writes(a, text_size(a)))
AFTER(snprintf, "v?snprintf", writes(a, b ? text_size(a) : 0))
AFTER(fgets, "fgets(_unlocked)?", if (result) writes(a, text_size(a)))
BEFORE(printf, "printf", visit_printed(call, 0, caller))
BEFORE(fprintf, "[fsd]printf", visit_printed(call, 1, caller))
BEFORE(format_third, "snprintf", visit_printed(call, 2, caller))
AFTER(scanf, "(__isoc\d\d_)?scanf", scans(0))
AFTER(fscanf, "(__isoc\d\d_)?[fs]scanf", scans(1))
BEFORE(fwrite, "fwrite(_unlocked)?", reads(a, b * c))
AFTER(fread, "fread(_unlocked)?", writes(a, b * result))
BEFORE(write, "p?write(64)?|send", reads(b, c))
AFTER(read, "p?read(64)?|recv", writes(b, LESSER(result, c)))
BEFORE(wmemset, "wmem(set|p?cpy|move)", writes(a, 4 * c))
BEFORE(unseen_stores, "dlm?open|p?readv(64)?(v?2)?|recv(from|m?msg)|aio_read(64)?|process_vm_readv", code_may_store_unseen())
BEFORE(sincos, "sincos|modf", writes(a, 8))
BEFORE(sincos_too, "sincos", writes(b, 8))
BEFORE(sets_small, "frexp[fl]?|remquo[fl]?|modff|lgamma[fl]?_r|rand_r", writes(a, 4))
BEFORE(sincosf, "sincosf", writes(a, 4); writes(b, 4))

/* libstdc++'s allocator, which would not be linked if it were wrapped, and its streams. The rest of that library is in headers, or keeps to its own objects. */
AFTER(new, "_Zn[wa]m", if (a) code_allocates((Range){result, a}, false, caller))
BEFORE(string_part, "_ZNSt7__cxx1112basic_stringIc.*(C[12]|6append|9_M_append|6assign)EPKcm.*", reads(b, c))
BEFORE(string_text, "_ZNK?St7__cxx1112basic_stringIc.*(6append|6assign|7compare|aS|pL)EPKc", reads(b, text_size(b)))
BEFORE(string_copy, "_ZNSt7__cxx1112basic_stringIc.*(13_S_copy_charsEPcPKcS7_|13_S_copy_charsEPcS5_S5_)", reads(b, c - b))
BEFORE(hash_bytes, "_ZSt11_Hash_bytesPKvmm", reads(a, b))
BEFORE(stream_write, "_ZNSo(5write|8_M_write)EPKcl|_ZSt16__ostream_insertIc.*|_ZNSt15basic_streambufIc.*5sputnEPKcl", reads(b, c))
BEFORE(stream_text, "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PK[cah]", reads(b, text_size(b)))
BEFORE(stream_read, "_ZNSi4readEPcl|_ZNSt15basic_streambufIc.*5sgetnEPcl", writes(b, c))
AFTER(stream_some, "_ZNSi8readsomeEPcl", writes(b, result))
AFTER(stream_line, "_ZNSi(7getline|3get)EPclc?|_ZSt17__istream_extractRSiPcl", writes(b, text_size(b)))
BEFORE(stream_in_1, "_ZNSi(rsERb|10_M_extractIbEERSiRT_|3getERc)|_ZStrsIcSt11char_traitsIcEE.*RS3_", writes(b, 1))
BEFORE(stream_in_2, "_ZNSi(rsER[st]|10_M_extractItEERSiRT_)", writes(b, 2))
BEFORE(stream_in_4, "_ZNSi(rsER[ijf]|10_M_extractI[jf]EERSiRT_)", writes(b, 4))
BEFORE(stream_in_8, "_ZNSi(rsER([lmxyd]|Pv)|10_M_extractI([lmxyd]|Pv)EERSiRT_)|_ZStrsIf[cw].*complex.*", writes(b, 8))
BEFORE(stream_in_16, "_ZNSi(rsERe|10_M_extractIeEERSiRT_)|_ZStrsId[cw].*complex.*", writes(b, 16))
BEFORE(stream_in_32, "_ZStrsIe[cw].*complex.*", writes(b, 32))
BEFORE(stream_out_8, "_ZStlsIf[cw].*complex.*", reads(b, 8))
BEFORE(stream_out_16, "_ZStlsId[cw].*complex.*", reads(b, 16))
BEFORE(stream_out_32, "_ZStlsIe[cw].*complex.*", reads(b, 10); reads(b + 16, 10))

/* libgfortran's input and output */
BEFORE(fortran_main, "_gfortran_set_options", hook_root.fortran_main = caller)
BEFORE(iolength, "_gfortran_st_iolength", open_calls()->only_measures = true)
BEFORE(iolength_done, "_gfortran_st_iolength_done", open_calls()->only_measures = false)
BEFORE(in_number, "_gfortran_transfer_(integer|logical|real(128)?)", takes_input(real_size(c)))
BEFORE(in_complex, "_gfortran_transfer_complex(128)?", takes_input(2 * real_size(c)))
BEFORE(in_text, "_gfortran_transfer_character", takes_input(c))
BEFORE(in_wide_text, "_gfortran_transfer_character_wide", takes_input(4 * c))
BEFORE(in_array, "_gfortran_transfer_array", if (!open_calls()->only_measures) visit_array(input_for(a), b, caller))
BEFORE(out_number, "_gfortran_transfer_(integer|logical|unsigned|real(128)?)_write", gives_output((int)c))
BEFORE(out_complex, "_gfortran_transfer_complex(128)?_write", gives_output(2 * (int)c))
BEFORE(out_text, "_gfortran_transfer_character_write", gives_output(c))
BEFORE(out_wide_text, "_gfortran_transfer_character_wide_write", gives_output(4 * c))
BEFORE(out_array, "_gfortran_transfer_array_write", if (!open_calls()->only_measures) reads_array(b))
BEFORE(namelist_item, "_gfortran_st_set_nml_(dtio_)?var", add_to_namelist(b, argument(call, 6) * ((int)d > 0)))
BEFORE(namelist_axis, "_gfortran_st_set_nml_var_dim", extend_namelist_item(c, e - d + 1))
BEFORE(namelist_out, "_gfortran_st_write_done", visit_namelist(code_reads, caller))
BEFORE(namelist_in, "_gfortran_st_read_done", visit_namelist(await_input, caller))
AFTER(input_done, "_gfortran_st_read_done", finish_input(caller))

/* Its array intrinsics. The result comes first. For texts a length follows it, and a mask's place varies. */
AFTER(internal_pack, "_gfortran_internal_pack(_class)?", if (result != *(long *)a) pack_array(result, a, caller))
BEFORE(internal_unpack, "_gfortran_internal_unpack", unpack_array(a, b, caller))
AFTER(reshape, "_gfortran_reshape(_[rc]?\d+)?", reads_array(c); if (d || e) { reads_array(b); writes_array(a); } else copy_array(a, b, caller))
AFTER(matmul, "_gfortran_matmul_\w+", reads_array(b); reads_array(c); writes_array(a))
AFTER(transform, "_gfortran_(s?(sum|product|iall|iany|iparity|m(ax|in)val|(m(ax|in)loc[01]_\d+|findloc[01]))_[ircm]\d+"
                 "|s?(m(ax|in)loc[01]_\d+|findloc[01])_s\d|(norm2|parity|all|any)_\w\d+|count_\d+_l"
                 "|pack_s|reduce)", reads_array(b); writes_array(a))
AFTER(spread, "_gfortran_spread", writes_array(a); copy_spread(a, b, dimension_at(c), caller))
AFTER(cshift_1, "_gfortran_cshift0_1", shifts_array(d, true, *(int8_t *)c))
AFTER(cshift_2, "_gfortran_cshift0_2", shifts_array(d, true, *(int16_t *)c))
AFTER(cshift_4, "_gfortran_cshift0_4", shifts_array(d, true, *(int32_t *)c))
AFTER(cshift_8, "_gfortran_cshift0_(8|16)", shifts_array(d, true, *(int64_t *)c))
AFTER(eoshift_1, "_gfortran_eoshift[02]_1", shifts_array(e, false, *(int8_t *)c))
AFTER(eoshift_2, "_gfortran_eoshift[02]_2", shifts_array(e, false, *(int16_t *)c))
AFTER(eoshift_4, "_gfortran_eoshift[02]_4", shifts_array(e, false, *(int32_t *)c))
AFTER(eoshift_8, "_gfortran_eoshift[02]_(8|16)", shifts_array(e, false, *(int64_t *)c))
BEFORE(shift_1, "_gfortran_(cshift0|eoshift[02])_1", reads(c, 1))
BEFORE(shift_2, "_gfortran_(cshift0|eoshift[02])_2", reads(c, 2))
BEFORE(shift_4, "_gfortran_(cshift0|eoshift[02])_(4|8|16)", reads(c, 4))
BEFORE(boundary, "_gfortran_eoshift[01]_\d+", if (d) reads(d, element_size_of(b)))
BEFORE(boundaries, "_gfortran_eoshift[23]_\d+", reads_array(d))
AFTER(spread_scalar, "_gfortran_spread_scalar", reads(b, element_size_of(a)))
AFTER(cshift_lines, "_gfortran_cshift1_\d+", reads_array(c); shifts_array(d, true, .shifts = c))
AFTER(eoshift_lines, "_gfortran_eoshift[13]_\d+", reads_array(c); shifts_array(e, false, .shifts = c))
AFTER(pack, "_gfortran_pack", writes_array(a); copy_where(a, b, c, caller))
AFTER(mask_third, "_gfortran_(mm(ax|in)loc0_\d+_\w+|mfindloc0_[rc][48])", reads_where(b, c); writes_array(a))
AFTER(mask_fourth, "_gfortran_(m(sum|product|iall|iany|iparity|m(ax|in)val)_[ircm]\d+|mm(ax|in)loc1_\d+_\w+"
                   "|mfindloc0_([im][1248]|s\d)|mfindloc1_[rc][48])", reads_where(b, d); writes_array(a))
AFTER(mask_fifth, "_gfortran_(mfindloc0_[im]16|mfindloc1_([im][1248]|s\d))", reads_where(b, e); writes_array(a))
AFTER(unpack, "_gfortran_unpack[01]", reads_array(c); visit_unpacked(code_reads, b, c, caller); writes_array(a))
AFTER(unpack_field, "_gfortran_unpack1", visit_where(code_reads, d, c, false, caller))
AFTER(of_texts, "_gfortran_((cshift[01]|eoshift[0-3])_\d+|reshape|spread|pack_s)_char4?|_gfortran_(s?m(ax|in)val1_s\d|reduce_c)",
      reads_array(c); writes_array(a))
AFTER(pack_texts, "_gfortran_pack_char4?", reads_where(c, d); writes_array(a))
BEFORE(extreme_text, "_gfortran_(s?m(ax|in)val0_s\d|reduce_scalar_c)", reads_array(c))
BEFORE(place_of_text, "_gfortran_s?(m(ax|in)loc2_\d+|findloc2)_s\d|_gfortran_reduce_scalar", reads_array(a))
AFTER(only_result, "_gfortran_(arandom_\w+|spread(_char4?)?_scalar|unpack[01]_char4?|shape_\d+|bessel_[jy]n_\w+"
                   "|mfindloc[01]_[rc]1[067]|mfindloc1_[im]16|mm(ax|in)val1_s\d)", writes_array(a))

/* Its scalars and texts */
BEFORE(sets_4, "_gfortran_(random_r|cpu_time_|system_clock_)4", writes(a, 4))
BEFORE(sets_8, "_gfortran_(random_r|cpu_time_|system_clock_)8", writes(a, 8))
BEFORE(sets_16, "_gfortran_(random_r|cpu_time_)1[067]", writes(a, 16))
BEFORE(two_texts, "_gfortran_(compare_string|string_(index|scan|verify))", reads(b, a); reads(d, c))
BEFORE(one_text, "_gfortran_string_len_trim", reads(b, a))
BEFORE(trim, "_gfortran_string_trim", reads(d, c))
BEFORE(adjust, "_gfortran_adjust[lr]", reads(c, b); writes(a, b))
BEFORE(concat, "_gfortran_concat_string", reads(d, c); reads(f, e); writes(b, a))

/* These take values, or ask the system. What they store is found by its value, as any other library's is. */
NEEDS_NOTHING(values, "_gfortran_((f2c_)?specific__|pow_|ishftc|mvbits|selected_|(sin|cos|tan)d_|erfc_scaled|ieee_|size[01]|set_|caf_"
                      "|associated|is_|move_alloc|cfi_|gfc_|random_(init|seed|m)|s?rand|irand|transfer_(derived|unsigned)"
                      "|.*(stop_|pause_|error|warning)|st_(open|close|read|write|inquire|rewind|backspace|endfile|flush|wait)"
                      "|.*char4|select_string|string_(minmax|split)|report_|mm(ax|in)(val0|loc2)|mfindloc2|internal_unpack_class).*")
NEEDS_NOTHING(system, "_gfortran_(abort|access|alarm|backtrace|ch(dir|mod)|[cdeilg]m?time|date_and|execute_|exit|f(date|get|lush"
                      "|num|put|seek|stat|tell)|get|hostnm|i(argc|date|errno|satty)|kill|l?stat|(un)?link|mclock|rename|sec(nds|ond)"
                      "|signal|sleep|symlnk|system|time|ttynam|umask).*")
